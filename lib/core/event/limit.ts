/** The most bytes that an event may have. */
export const EVENT_LIMIT = 64 << 20;
