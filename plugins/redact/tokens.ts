/**
 * Secrets that their own shape gives away. Where there is a group named `secret`, only that is masked. Each starts
 * with fixed text and never looks back far, so the time grows with the length of the output and no faster.
 */
export const TOKEN_SHAPES: Readonly<Record<string, RegExp>> = {
  // Whatever stands between its lines, such as their numbers. One that was cut short is masked to the limit.
  "private-key":
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=.{0,300}?[A-Za-z0-9+/]{40})(?<secret>(?:(?!-----END).){40,20000})/dgs,
  "aws-key-id": /\b(?:AKIA|ASIA)[A-Z2-7]{16}\b/dg,
  "aws-secret": /\b(?:aws_?)?secret_?access_?key["']?\s{0,8}[=:]\s{0,8}["']?(?<secret>[A-Za-z0-9/+]{40})(?![\w/+])/dgi,
  "github-token": /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})/dg,
  "gitlab-token": /\bgl(?:pat|ptt|rt|dt)-[\w-]{20,}(?:\.[\w-]+){0,3}/dg,
  "anthropic-key": /\bsk-ant-[a-z]{3,8}\d\d-[\w-]{40,}/dg,
  "openai-key": /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48}\b)/dg,
  "google-key": /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,})/dg,
  "slack-token": /\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}/dg,
  "slack-webhook": /\bhooks\.slack\.com\/services\/(?<secret>T\w{6,20}\/B\w{6,20}\/\w{20,})/dg,
  "stripe-key": /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{24,}/dg,
  "npm-token": /\bnpm_[A-Za-z0-9]{36,}/dg,
  "pypi-token": /\bpypi-AgE[\w-]{50,}/dg,
  "hugging-face-token": /\bhf_[A-Za-z]{34}\b/dg,
  "sendgrid-key": /\bSG\.[\w-]{22}\.[\w-]{43}/dg,
  "vault-token": /\bhv[sb]\.[\w-]{24,}/dg,
  "age-key": /\bAGE-SECRET-KEY-1[A-Z0-9]{58}/dg,
  jwt: /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/dg,
  // Not a variable or a placeholder, as in ${PASSWORD}, <password> or %s.
  "url-password": /:\/\/[^\s:@/"']{0,100}:(?<secret>(?![$<{*]|%s@|password@)[^\s@/"']{4,200})@(?=[\w[])/dg,
};
