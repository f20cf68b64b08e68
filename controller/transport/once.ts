/** Remembers each answer for the life of the process, so that a file is read once however many hosts need it. */
export function oncePerKey<T>(compute: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>()
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key))
    return answers.get(key) as T
  }
}
