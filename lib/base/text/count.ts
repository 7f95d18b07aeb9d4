/** A number with its noun, such as "1 hook" or "1,200 hooks". */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
