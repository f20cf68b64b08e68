/** The share of its quota from which a database is worth an operator's attention. */
export const NEARLY_FULL = 0.8
