import { terminated } from '#agent/formats/lines.ts'

/** The value of the first `NAME=value` line of a file such as /etc/selinux/config. */
export function variableIn(text: string, name: string): string | undefined {
  return new RegExp(`^\\uFEFF?${name}=(.*)`, 'm').exec(text)?.[1]!.trim()
}

/** Sets every such line, or adds one. */
export function withVariable(text: string, name: string, value: string): string {
  if (variableIn(text, name) === value) return text
  const ended = text && terminated(text)
  if (variableIn(text, name) === undefined) return `${ended}${name}=${value}\n`
  return ended.replace(new RegExp(`(?<=^\\uFEFF?${name}=).*`, 'gm'), () => value)
}
