/** Matches outside a word. A colour code, a literal `\n` or a `%3D` ends in a letter, but does not count as a word. */
const AT_WORD_START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]|\[[\d;]{0,20}[mK]|%[\dA-F]{2})-?)`;

/** Anchors a pattern at a word's start, for a prefix so short that it also occurs inside other text. */
function word({ source, flags }: RegExp): RegExp {
  return new RegExp(`${AT_WORD_START}(?:${source})`, flags);
}

/**
 * Patterns for secrets with a recognisable shape. If a pattern has a group named `secret`, only that group is masked.
 * No pattern looks far from its fixed text, so the time is linear in the length of the output.
 */
export const TOKEN_SHAPES: Readonly<Record<string, readonly RegExp[]>> = {
  "private-key": [
    // Allows any text between a key's lines, such as line numbers. A key with no END line is masked up to the limit.
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=.{0,300}?[A-Za-z0-9+/]{40})(?<secret>(?:(?!-----END).){40,20000})/dgs,
    // A key whose BEGIN line is cut off.
    /-----END(?= [A-Z ]{0,30}PRIVATE KEY)(?<=(?<secret>(?:[A-Za-z0-9+/=]{1,76}\r?\n){1,200})-----END)/dg,
  ],
  "aws-key-id": [word(/(?:AKIA|ASIA)[A-Z2-7]{16}\b/dg)],
  "aws-secret": [
    /secret_?(?:access_?)?key\\?["']?[ \t]{0,40}[=:][ \t]{0,8}\\?["']?(?<secret>[A-Za-z0-9/+]{40})(?![\w/+])/dgi,
    /session_?token\\?["']?[ \t]{0,40}[=:][ \t]{0,8}\\?["']?(?<secret>[A-Za-z0-9/+=]{100,})/dgi,
  ],
  "github-token": [/gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,}/dg],
  "gitlab-token": [/gl(?:pat|ptt|rt|dt)-[\w-]{20,}(?:\.[\w-]+){0,3}/dg],
  "anthropic-key": [/sk-ant-[a-z]{3,8}\d\d-[\w-]{40,}/dg],
  "openai-key": [word(/sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{40,}|[A-Za-z0-9]{48}\b)/dg)],
  "google-key": [word(/AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,}/dg)],
  "slack-token": [/(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}/dg],
  "slack-webhook": [/hooks\.slack\.com\/services\/(?<secret>T\w{6,20}\/B\w{6,20}\/\w{20,})/dg],
  "stripe-key": [/[sr]k_(?:live|test)_[A-Za-z0-9]{24,}/dg, /whsec_[A-Za-z0-9]{24,}/dg],
  "npm-token": [/npm_[A-Za-z0-9]{36,}/dg],
  "pypi-token": [/pypi-AgE[\w-]{50,}/dg],
  "hugging-face-token": [word(/hf_[A-Za-z]{34}\b/dg)],
  "sendgrid-key": [/SG\.[\w-]{22}\.[\w-]{43}/dg],
  "vault-token": [word(/hv[sb]\.[\w-]{24,}/dg)],
  "age-key": [/AGE-SECRET-KEY-1[A-Z0-9]{58}/dg],
  "cloudflare-token": [/cf(?:k|ut|at)_[A-Za-z0-9]{40,}/dg],
  "digitalocean-token": [/do[opr]_v1_[a-f0-9]{64}/dg],
  "docker-token": [/dckr_[po]at_[\w-]{24,}/dg],
  "doppler-token": [/dp\.(?:ct|pt|sa|said|scim|audit|st(?:\.[\w-]{2,35})?)\.[A-Za-z0-9]{40,}/dg],
  "grafana-token": [/glsa_[A-Za-z0-9]{32}\w*|glc_eyJ[\w+/=]{30,}/dg],
  "sentry-token": [/sntry(?:[uai]_[a-f0-9]{64}|s_eyJ[\w+/=]{40,})/dg],
  "shopify-token": [/shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,}/dg],
  "supabase-key": [/sb_secret_[\w-]{30,}|sbp_\w{40,}/dg],
  "tailscale-key": [/tskey-(?:api|auth|client|scim|webhook)-\w{6,30}-\w{16,}/dg],
  // Searches for the second part, since starting from every "eyJ" in a long word would take quadratic time.
  jwt: [/\.eyJ(?<=eyJ[\w-]{10,2000}\.eyJ)(?<secret>[\w-]{10,}\.[\w-]{20,})/dg],
  // Digits before a query are a port, not a password. Any other doubtful case is masked.
  "url-password": [/:\/\/(?!\[)[^\s:@/"']{0,100}:(?!\d+\?[\w-]+=)(?<secret>[^\s/"']{4,200})@(?=[\w[])/dg],
};
