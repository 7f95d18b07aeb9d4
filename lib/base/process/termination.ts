const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/**
 * Turns a request to terminate, or the passing of a deadline, into an abort. Running hooks are then ended and
 * recorded, and the host still gets an answer.
 */
export function abortOnTermination(deadlineSeconds?: number): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) process.on(name, () => controller.abort(name));
  if (deadlineSeconds !== undefined) setTimeout(() => controller.abort("deadline"), deadlineSeconds * 1000).unref();
  return controller.signal;
}

export function wasTerminated(signal: AbortSignal | undefined): boolean {
  return SIGNALS.includes(signal?.reason);
}
