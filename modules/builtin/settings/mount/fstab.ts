import { splitLines, terminated } from '#agent/formats/lines.ts'

/** A line of fstab. Without `src`, it stands for every line of its mount point. */
export interface Entry {
  src?: string
  name: string
  fstype?: string
  opts: string
  dump: string
  passno: string
}

export function withEntry(text: string, entry: Entry): string {
  const { src = '', name, fstype = '', opts, dump, passno } = entry
  const wanted = [src, name, fstype, opts, dump, passno].map(escape).join(' ')
  const lines = splitLines(text)
  const own = lines.filter((line) => isFor(line, entry))
  const isRight = (line: string) => fieldsOf(line).join(' ') === wanted
  if (own.length > 0 && own.every(isRight)) return text
  const edited = lines.map((line) => (own.includes(line) && !isRight(line) ? wanted : line))
  return [...edited, ...(own.length > 0 ? [] : [wanted])].map(terminated).join('')
}

/** As in Ansible, a line stays unless it has six fields and no comment. */
export function withoutEntry(text: string, entry: Entry): string {
  return splitLines(text)
    .filter((line) => !isFor(line, entry) || line.trim().split(/\s+/).length !== 6)
    .join('')
}

/** Undefined if it is not listed. */
export function listedOptions(text: string, entry: Entry): string[] | undefined {
  const line = splitLines(text).find((each) => isFor(each, entry))
  return line ? fieldsOf(line)[3]!.split(',') : undefined
}

function isFor(line: string, { name, src }: Entry): boolean {
  const fields = fieldsOf(line)
  const [source, point, type] = fields
  if (fields.length < 4 || fields.length > 6 || point !== escape(name)) return false
  // Every swap area has the mount point `none`.
  return !(src && point === 'none' && type === 'swap' && source !== escape(src))
}

function fieldsOf(line: string): string[] {
  return line
    .replace(/(?:^|\s)#.*/, '')
    .trim()
    .split(/\s+/)
}

function escape(word: string): string {
  return word.replace(/[\\ \t&]/g, (sign) => `\\${sign.charCodeAt(0).toString(8).padStart(3, '0')}`)
}
