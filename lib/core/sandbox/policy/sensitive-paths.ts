/** Relative to the home folder: credentials, and folders too broad to open on a guess. */
export const SENSITIVE =
  /^(\.(ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|git-credentials|password-store|claude\.json)(\/|$)|\.config\/(gh|gcloud)(\/|$)|(\.(config|local|local\/share|claude|codex|gemini|copilot))?$)|(^|\/)(\.?credentials|auth|oauth_creds)\.json$/;
