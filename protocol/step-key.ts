/** A step's key is that of a try at a task, a slash and the module. A resume adds a tilde to a try that it repeats. */
export function taskOfStep(key: string): string {
  return withoutRepeats(key.slice(0, key.lastIndexOf('/')))
}

export function withoutRepeats(key: string): string {
  return key.replace(/~+$/, '')
}
