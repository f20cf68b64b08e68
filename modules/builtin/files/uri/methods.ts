export function onlyReads(method: string): boolean {
  return /^(?:GET|HEAD|OPTIONS)$/i.test(method)
}
