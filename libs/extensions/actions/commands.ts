// Tells a URL that gives an order from one that names a page, which may well be about that order.
import { URL_LIMITS } from '../../scope/index.ts';
import { type Parameter, type RequestTarget, segmentsOf } from './target.ts';
import { isThing, type Phrase, phraseOf, verbKindOf, wordSet, wordsOf } from './words.ts';

/** Below these, a path only talks about things. */
const MANUALS = wordSet(`help docs doc documentation manual manuals handbook guide guides faq faqs kb knowledgebase hc
  ref reference tutorial tutorials howto learn man glossary dictionary hilfe aide ayuda ajuda aiuto`);
/** Straight after these comes a name that an author chose. */
const COLLECTIONS = wordSet(`wiki blog blogs news article articles story stories question questions t topic topics tag
  tags tagged category categories search support policy policies legal about package packages`);
/** After these come the folders and files of a repository. */
const SOURCE_VIEWS = wordSet('blob tree raw blame');
/** Verbs that are also the names of people, goods and lists, as in `/users/mark`. */
const NAME_LIKE_VERBS = wordSet('mark pin lock flag spam trash drop kick ban clone');
/** Parameters whose value says what the script is to do. */
const DISPATCHERS = wordSet(`action action2 act do op operation cmd command task mode method func function fn a sa
  event exec subaction veaction fuseaction submit aktion accion acao azione`);
/** Parameters whose value may be a path of its own. */
const ROUTERS = wordSet('q r route controller');
const READING_VERBS = wordSet('view show read display list index get print search browse history download');

const POSITION = /^(?:p|page|start|offset|from)$|id$/i;
const SCRIPT = /\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|json)$/i;
const PAGE = /\.[sx]?html?$/i;
/** A file, or a title with its number. */
const FILE = /\.(?:[a-z][a-z\d]{1,4}|\d+)$/i;
const ASSET = /\.(?:css|m?js|map|png|gif|jpe?g|svg|webp|avif|ico|woff2?|ttf)$/i;
/** Opening an editor takes a lock, makes a draft or is noted in the settings. */
const EDITOR = /^(?:post-new|press-this|(?:site|theme|plugin)-editor|customize)\.php$/;

const isId = (text = ''): boolean => /^(?:\d+|(?=\D*\d)[\da-f-]{12,}|[A-Z]{1,10}-?\d+)$/.test(text);
const isYear = (text = ''): boolean => /^(?:19|20)\d\d$/.test(text);
const namesRecord = ({ name, value }: Parameter): boolean =>
  /id$/i.test(name) ? value !== '' : name !== 'page' && isThing(name) && isId(value);

/** What stands round one segment of a path. */
interface Setting {
  /** As in `/orders/7/…`. */
  readonly followsId: boolean;
  /** As in `/…/7` or `/…?id=7`. */
  readonly precedesId: boolean;
  /** As in `/cache/…` or `/users/ada/…`. */
  readonly followsThing: boolean;
  readonly isLast: boolean;
  readonly section: 'manual' | 'title' | 'collection' | undefined;
}

function sectionOf(before: readonly string[], isLast: boolean): Setting['section'] {
  if (before.some((segment) => MANUALS.has(segment) || SOURCE_VIEWS.has(segment))) return 'manual';
  const isDated = before.slice(-3).some(isYear) && !before.some(isThing);
  const isItem = isLast && COLLECTIONS.has(before.at(-1) ?? '') && !isThing(before.at(-2));
  if (isDated || isItem) return 'title';
  return before.some((segment) => COLLECTIONS.has(segment)) ? 'collection' : undefined;
}

function settingOf({ segments, parameters }: RequestTarget, at: number): Setting {
  const before = segments.slice(0, at).map((segment) => segment.toLowerCase());
  const isLast = at === segments.length - 1;
  const section = sectionOf(before, isLast);
  return {
    followsId: isId(segments[at - 1]) && section !== 'title',
    precedesId: isLast ? parameters.some(namesRecord) : isId(segments[at + 1]),
    followsThing: before.slice(-3, NAME_LIKE_VERBS.has(segments[at] ?? '') ? -1 : undefined).some(isThing),
    isLast,
    section,
  };
}

/** A segment that is one verb. */
function isVerbAnOrder({ kind }: Phrase, setting: Setting, text: Phrase | undefined): boolean {
  const { followsId, precedesId, followsThing, isLast, section } = setting;
  if (kind === 'noun-like') {
    // "Build Now" says more than the URL does, and "Archive" does not.
    const isUrged = followsThing && text?.object === 'thing' && !section;
    return isLast && section !== 'manual' && (followsId || isUrged);
  }
  if (followsId || precedesId) return true;
  if (section === 'manual' || section === 'title') return false;
  return kind === 'plain' || followsThing || (isLast && section === 'collection');
}

/** A segment of several words. Programmers join them as in `delete_user`, and titles as in `cancel-culture`. */
function isPhraseAnOrder({ kind, object }: Phrase, setting: Setting, name: string): boolean {
  const { followsId, precedesId, isLast, section } = setting;
  const takesRecord = isLast && precedesId;
  if (section) return takesRecord && kind !== 'noun-like' && object === 'thing';
  if (kind === 'plain') return object === 'thing' || takesRecord || !name.includes('-');
  if (object === 'other') return false;
  if (kind === 'noun-like') return followsId && isLast;
  // `edit-comments` is a list, and `edit-comment?id=7` an editor.
  if (/^edit/i.test(name)) return !name.endsWith('s') && (followsId || precedesId);
  return true;
}

function commandInPath(target: RequestTarget, text: Phrase | undefined): string | undefined {
  if (ASSET.test(target.segments.at(-1) ?? '')) return undefined;
  return target.segments.find((segment, at) => {
    if (EDITOR.test(segment)) return true;
    const name = segment.replace(SCRIPT, '').replace(PAGE, '');
    const phrase = FILE.test(name) ? undefined : phraseOf(name);
    if (!phrase) return false;
    const setting = settingOf(target, at);
    if (segment === 'edit' && !setting.section) return true;
    const isOnRecord = setting.precedesId || (setting.followsId && setting.section !== 'manual');
    if (PAGE.test(segment) && !isOnRecord) return false;
    if (phrase.object !== 'none') return isPhraseAnOrder(phrase, setting, name);
    return isVerbAnOrder(phrase, setting, text);
  });
}

/** The value of a parameter such as `action` or `mode`. */
function isValueAnOrder({ name, value }: Parameter, target: RequestTarget, text: Phrase | undefined): boolean {
  const words = wordsOf(value);
  if (words.some((word) => READING_VERBS.has(word)) && !words.includes('mark')) return false;
  if (words.some((word) => verbKindOf(word) === 'plain')) return true;
  const kind = phraseOf(value)?.kind;
  if (kind === 'noun-like') return /action|do|cmd|task|op/.test(name) || target.parameters.some(namesRecord);
  return kind !== undefined || (text?.kind === 'plain' && value !== '');
}

/** A parameter such as `delete=7`. */
function isNameAnOrder({ name, value }: Parameter, target: RequestTarget, text: Phrase | undefined): boolean {
  if (/^(?:0|false|no|off)$/i.test(value)) {
    // "Dismiss" on `?welcome=0` switches something off.
    return text?.kind === 'plain' && target.parameters.length === 1 && !POSITION.test(name);
  }
  const phrase = phraseOf(name);
  if (!phrase || phrase.kind === 'noun-like' || phrase.object === 'other') return false;
  if (phrase.kind === 'plain') return true;
  // `hide_read=1` and `spam=1` filter a list.
  if (value === '1') return text?.verb === phrase.verb && phrase.verb !== 'hide';
  return isId(value) || phrase.verb === 'mark';
}

function isOrder(parameter: Parameter, target: RequestTarget, text: Phrase | undefined): boolean {
  const { name, value } = parameter;
  // Forms write `do[save]` and `issue[state_event]`.
  const [key = '', index = ''] = name.toLowerCase().split(/[[\]]/);
  if (key === '_method') return !/^(?:get|head|)$/i.test(value);
  if (ROUTERS.has(key) && value.includes('/')) {
    return commandInPath({ ...target, segments: segmentsOf(value) }, text) !== undefined;
  }
  if (key === 'page' && verbKindOf(value) === 'plain') return target.parameters.some(namesRecord);
  if (index.endsWith('_event')) return isValueAnOrder(parameter, target, text);
  const isDispatcher = DISPATCHERS.has(key) || /[_-](?:action|do)$/.test(key);
  if (isDispatcher) return isValueAnOrder({ name: key, value: index || value }, target, text);
  return isNameAnOrder(parameter, target, text);
}

/** The part of the URL that gives an order. `text` is what the link says, which only settles a doubt. */
export function commandIn({ segments, parameters }: RequestTarget, text: Phrase | undefined): string | undefined {
  // Each part is judged beside all the others, so no more are read than the scope allows a URL.
  const target = {
    segments: segments.slice(0, URL_LIMITS.segments),
    parameters: parameters.slice(0, URL_LIMITS.parameters),
  };
  const order = target.parameters.find((parameter) => isOrder(parameter, target, text));
  return order ? `${order.name}=${order.value}` : commandInPath(target, text);
}
