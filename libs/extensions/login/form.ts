// Fills in a form and submits it as HTML says a browser does when Enter is pressed.
import { randomBytes } from 'node:crypto';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { UserError } from '../../base/index.ts';
import type { Document, Selection } from '../../content/document/index.ts';
import { isHttp } from '../../model/index.ts';

export type FormValues = Readonly<Record<string, string | boolean>>;

export interface Submission {
  readonly url: string;
  readonly post?: { readonly contentType: string; readonly body: Buffer };
}

type Pair = readonly [name: string, value: string];

const CONTROLS = 'input, button, select, textarea';
const PASSWORD_BOX = 'input[type=password i]';
const ESCAPED = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

const nameOf = (control: Selection): string => control[0]?.attribs.name ?? '';
const has = (control: Selection, attribute: string): boolean => control[0]?.attribs[attribute] !== undefined;
const elementsOf = (selection: Selection): Selection[] => selection.toArray().map((_, at) => selection.eq(at));

function typeOf(control: Selection): string {
  const type = control.attr('type')?.toLowerCase();
  if (control.is('button')) return type === 'button' || type === 'reset' ? type : 'submit';
  return control.is('input') ? (type ?? 'text') : (control[0]?.name ?? '');
}

const submits = (control: Selection): boolean => /^(submit|image)$/.test(typeOf(control));

function controlsOf(form: Selection, document: Document): Selection[] {
  // The parser moves the inputs out of a form that stands between a table's rows.
  const holder = form.children().length === 0 && form.closest('table').length > 0 ? form.closest('table') : form;
  const inside = new Set(holder.find(CONTROLS));
  const id = form.attr('id');
  return elementsOf(document.find(CONTROLS)).filter((control) => {
    const [node] = control;
    const belongs = has(control, 'form') ? control.attr('form') === id : node && inside.has(node);
    return belongs && !has(control, 'disabled') && control.closest('fieldset[disabled]').length === 0;
  });
}

/** The form that the selector names, holds or lies in. With no selector, a sign-up form must not be taken for it. */
export function findForm(document: Document, selector: string | undefined, typed: FormValues): Selection | undefined {
  if (selector) {
    const named = document.find(selector);
    return [named.filter('form'), named.find('form'), named.parents('form')].find(({ length }) => length > 0)?.first();
  }
  const scored = elementsOf(document.find('form')).flatMap((form) => {
    const controls = controlsOf(form, document);
    const boxes = controls.filter((control) => control.is(PASSWORD_BOX)).length;
    const known = controls.filter((control) => Object.hasOwn(typed, nameOf(control))).length;
    return boxes > 0 ? { form, score: known - boxes } : [];
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.form;
}

function defaultsOf(control: Selection, charset: string, tick: boolean | undefined): string[] {
  const type = typeOf(control);
  const value = control[0]?.attribs.value;
  if (type === 'checkbox' || type === 'radio') return (tick ?? has(control, 'checked')) ? [value ?? 'on'] : [];
  if (type === 'textarea') return [control.text()];
  if (type === 'hidden' && nameOf(control).toLowerCase() === '_charset_') return [charset.toUpperCase()];
  if (type !== 'select') return type === 'button' || type === 'reset' ? [] : [value ?? ''];
  const options = elementsOf(control.find('option'));
  const chosen = options.filter((option) => has(option, 'selected'));
  const first = options.filter((option) => !has(option, 'disabled')).slice(0, 1);
  return (has(control, 'multiple') ? chosen : [...first, ...chosen].slice(-1))
    .filter((option) => !has(option, 'disabled'))
    .map((option) => option[0]?.attribs.value ?? option.text().replace(/\s+/g, ' ').trim());
}

function pairsOf(
  controls: readonly Selection[],
  button: Selection | undefined,
  typed: FormValues,
  charset: string,
): Pair[] {
  const boxes = new Set(controls.filter((control) => typeOf(control) === 'checkbox').map(nameOf));
  const texts = new Map(Object.entries(typed).filter(([name, value]) => typeof value === 'string' || !boxes.has(name)));
  const left = new Map(texts);
  const pairs = controls.flatMap((control): Pair[] => {
    const name = nameOf(control);
    if (submits(control) && control !== button) return [];
    if (typeOf(control) === 'image') return ['x', 'y'].map((axis) => [name ? `${name}.${axis}` : axis, '0']);
    if (texts.has(name)) return left.delete(name) ? [[name, String(texts.get(name))]] : [];
    const tick = Object.hasOwn(typed, name) ? typed[name] === true : undefined;
    return name ? defaultsOf(control, charset, tick).map((value) => [name, value]) : [];
  });
  return [...pairs, ...[...left].map(([name, value]): Pair => [name, String(value)])];
}

function encode(pairs: readonly Pair[], enctype: string | undefined, charset: string): NonNullable<Submission['post']> {
  const escaped = (text: string): string =>
    percentEncodeAfterEncoding(charset, text.replace(/\r\n?|\n/g, '\r\n'), ESCAPED, true);
  const bytes = (text: string): Buffer => {
    const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
    return Buffer.from(escaped(text).replaceAll('+', ' ').replace(/%(..)/g, byteOf), 'latin1');
  };
  if (enctype === 'text/plain') {
    return { contentType: enctype, body: bytes(pairs.map(([name, value]) => `${name}=${value}\n`).join('')) };
  }
  if (enctype === 'multipart/form-data') {
    const boundary = `weft${randomBytes(12).toString('hex')}`;
    const part = ([name, value]: Pair): string =>
      `--${boundary}\nContent-Disposition: form-data; name="${name.replace(/["\r\n]/g, encodeURIComponent)}"\n\n${value}\n`;
    return {
      contentType: `${enctype}; boundary=${boundary}`,
      body: bytes(`${pairs.map(part).join('')}--${boundary}--\n`),
    };
  }
  const body = Buffer.from(pairs.map((pair) => pair.map(escaped).join('=')).join('&'));
  return { contentType: 'application/x-www-form-urlencoded', body };
}

/** What a browser would send. It refuses a form whose password box would stay empty, which could only cost a try. */
export function submissionOf(form: Selection, document: Document, typed: FormValues): Submission {
  const controls = controlsOf(form, document);
  const boxes = controls.filter((control) => control.is(PASSWORD_BOX) && nameOf(control));
  if (boxes.length > 0 && !boxes.some((box) => Object.hasOwn(typed, nameOf(box)))) {
    const names = controls.filter((control) => typeOf(control) !== 'hidden' && !submits(control)).map(nameOf);
    const inputs = names.filter(Boolean).slice(0, 20).join(', ');
    throw new UserError(`login.fields has nothing for the form's password box. Its inputs are named ${inputs}`);
  }
  const buttons = controls.filter(submits);
  const named = buttons.filter((control) => Object.hasOwn(typed, nameOf(control)));
  const button = named.find((control) => control.attr('value') === typed[nameOf(control)]) ?? named[0] ?? buttons[0];
  const setting = (name: string): string | undefined => button?.attr(`form${name}`) ?? form.attr(name);
  const labels = form.attr('accept-charset')?.split(/[\s,]+/) ?? [];
  const wanted = labels.map(normalizeEncoding).find(Boolean) ?? document.charset;
  const charset = /^(utf-16|replacement)/.test(wanted) ? 'utf-8' : wanted;
  const action = setting('action')?.trim();
  const url = action ? document.resolve(action) : document.url;
  if (!url || !isHttp(url)) throw new UserError('the form is sent by a script. Use login.steps, or give --cookies');
  const pairs = pairsOf(controls, button, typed, charset);
  if (setting('method')?.toLowerCase() === 'post')
    return { url, post: encode(pairs, setting('enctype')?.toLowerCase(), charset) };
  return { url: `${url.split('?', 1)[0]}?${encode(pairs, undefined, charset).body}` };
}
