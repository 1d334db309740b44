// How each vendor's bot check shows itself. What a vendor also adds to the pages that it lets through is no mark.

export interface Vendor {
  readonly name: string;
  /** A header, and a pattern for its value. */
  readonly header?: readonly [name: string, value: RegExp];
  readonly title?: RegExp;
  /** Found in a sketch's `code`, so a page that only quotes it does not match. */
  readonly code?: RegExp;
  /** Ordinary pages load this too, so it counts only on a page that has nothing else. */
  readonly sensor?: RegExp;
}

export const VENDORS: readonly Vendor[] = [
  {
    name: 'Cloudflare',
    header: ['cf-mitigated', /challenge/i],
    title: /^Attention Required! \| Cloudflare$/,
    code: /_cf_chl_opt\s*=|\/cdn-cgi\/challenge-platform\/\S{0,12}orchestrate\/|\bcf-(?:browser-verification|challenge-running)\b/,
  },
  {
    name: 'AWS WAF',
    header: ['x-amzn-waf-action', /challenge|captcha/i],
    code: /\bgokuProps\s*=/,
    sensor: /\.awswaf\.com\//,
  },
  { name: 'Anubis', code: /^id=anubis_challenge$|^src=.{0,200}\/\.within\.website\/x\/cmd\/anubis\//m },
  { name: 'go-away', code: /\/\.well-known\/\.git\.gammaspectra\.live\/git\/go-away\// },
  { name: 'DataDome', header: ['x-dd-b', /./], code: /\b(?:ct|geo)\.captcha-delivery\.com\b/ },
  { name: 'HUMAN', code: /^id=px-captcha$|\bcaptcha\.px-cdn\.net\//m },
  {
    name: 'Imperva',
    title: /^Pardon Our Interruption$/,
    code: /^src=\/_Incapsula_Resource\?(?!SWJIYLWA)/m,
    sensor: /\/_Incapsula_Resource\?/,
  },
  { name: 'Akamai', code: /^id=sec-(?:if-cpt-container|cpt-if)$|\/_sec\/(?:cp_challenge\/|verify\?)|[?&]bm-verify=/m },
  { name: 'Vercel', header: ['x-vercel-mitigated', /challenge/i], title: /^Vercel Security Checkpoint$/ },
  { name: 'Fastly', title: /^Client Challenge$/, sensor: /\/_fs-ch-/ },
  { name: 'Sucuri', code: /\bsucuri_cloudproxy_js\s*=/ },
  { name: 'DDoS-Guard', code: /\/\.well-known\/ddos-guard\/js-challenge\//, sensor: /\bcheck\.ddos-guard\.net\// },
  { name: 'SiteGround', header: ['sg-captcha', /challenge/i], code: /\/\.well-known\/sgcaptcha\// },
  { name: 'Radware', title: /^(?:Radware (?:Bot Manager )?|ShieldSquare )Captcha(?: Page)?$/ },
  { name: 'Kasada', sensor: /\bKPSDK\b/ },
  { name: 'F5', sensor: /\bbobcmn\b|\/TSPD\// },
  { name: 'Amazon', code: /^action=\/errors\/validateCaptcha/m },
];
