/** Whether an id that the other side has named can stand in a path or on a command line as it is. */
export function isSafeRunId(text: string): boolean {
  return /^\w[\w.-]*$/.test(text)
}
