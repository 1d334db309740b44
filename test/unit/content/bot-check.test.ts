// The pages are written by hand, after what each vendor is known to send.
import { expect, test } from 'vitest';
import { botCheckVendor } from '../../../libs/content/index.ts';

function vendorOf(status, html, given = {}) {
  const headers = Object.entries({ 'content-type': 'text/html', ...given }).map(([name, value]) => [name, [value]]);
  return botCheckVendor({ status, headers: new Map(headers) }, Buffer.from(html));
}

const UNKNOWN = 'an unknown vendor';
const widget = '<div class="g-recaptcha" data-sitekey="k"></div><script src="/recaptcha/api.js"></script>';
const passive = `<script>window.__CF$cv$params={r:'1'};a.src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'</script>`;

test.each([
  ['Cloudflare', 403, '', { 'cf-mitigated': 'challenge' }],
  ['Cloudflare', 503, '<title>Un instant…</title><script>window._cf_chl_opt = {cType:"managed"}</script>'],
  ['AWS WAF', 202, '', { 'x-amzn-waf-action': 'challenge' }],
  ['AWS WAF', 405, '<script>window.gokuProps = {"key":"k"}</script><div id="captcha-container"></div>'],
  ['Anubis', 200, '<title>Oh noes</title><script id="anubis_challenge" type="application/json">{}</script>'],
  ['DataDome', 403, '<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>'],
  ['HUMAN', 403, '<title>Access to this page has been denied</title><div id="px-captcha"></div>'],
  ['Imperva', 200, '<iframe id="main-iframe" src="/_Incapsula_Resource?CWUDNSAI=9">Request unsuccessful.</iframe>'],
  ['Imperva', 200, '<script src="/_Incapsula_Resource?SWJIYLWA=5"></script><body></body>'],
  ['Akamai', 200, `<meta http-equiv="refresh" content="5; URL='/?bm-verify=AAQ'"><title>&nbsp;</title>`],
  ['Vercel', 429, '<title>Vercel Security Checkpoint</title>'],
  ['Sucuri', 307, `<title>You are being redirected...</title><script>var s={},sucuri_cloudproxy_js='';</script>`],
  ['SiteGround', 202, '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'],
  [UNKNOWN, 403, '<title>Shop</title><p>Please verify that you are a human.</p>'],
  [UNKNOWN, 200, `<title>Are you a robot?</title>${widget}`],
])('%s is named under status %i', (vendor, status, html, headers = {}) => {
  expect(vendorOf(status, html, headers)).toBe(vendor);
});

test.each([
  [
    'an article that quotes the marks',
    200,
    '<title>On Cloudflare</title><p>Just a moment... Verify you are human.<pre>window._cf_chl_opt = {}; &lt;script id="anubis_challenge"&gt;</pre>',
  ],
  [
    'such an article as data',
    200,
    '<div id=app></div><script type="application/json">"window._cf_chl_opt = 1"</script>',
  ],
  ['a story with such a title', 200, `<title>Just a moment...</title><p>She said, and left.${passive}`],
  ['a long page with such a title', 200, `<title>Are you a robot?</title><p>${'Words. '.repeat(200)}${widget}`],
  ['a form with a captcha', 200, `<title>Contact</title><form>Confirm you are not a robot.${widget}</form>`],
  ['a login with a captcha', 401, `<form><input type=password>Confirm you are not a robot.${widget}</form>`],
  ["Cloudflare's passive script", 200, `<div id=app></div>${passive}`],
  ['a plain refusal behind Cloudflare', 403, `<title>403 Forbidden</title>${passive}`, { server: 'cloudflare' }],
  ["Imperva's passive script", 200, '<title>Home</title><script src="/_Incapsula_Resource?SWJIYLWA=7"></script>'],
  [
    "AWS WAF's passive script",
    200,
    '<div id=app></div><script src="https://a.token.awswaf.com/challenge.js"></script>',
  ],
  ['a page of maintenance', 503, '<title>Just a moment...</title><p>We are back soon.'],
  ['the source of a check, as text', 200, '<script id="anubis_challenge"></script>', { 'content-type': 'text/plain' }],
])('%s is no bot check', (_, status, html, headers = {}) => {
  expect(vendorOf(status, html, headers)).toBeUndefined();
});
