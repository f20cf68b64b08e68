// The lines of sources.list. Ansible writes a whole file back in one style, and a file that it wrote must compare equal.

export interface SourceLine {
  enabled: boolean
  text: string
  comment: string
}

export function isSource(text: string): boolean {
  return /^deb(?:-src)?\s/.test(text)
}

export function parseSourceLine(line: string): SourceLine {
  const [, mark, rest = ''] = /^(#?)(.*)$/s.exec(line.trim())!
  const end = rest.indexOf('#') > 0 ? rest.indexOf('#') : rest.length
  const text = rest.slice(0, end).trim()
  return {
    enabled: !mark,
    text: isSource(text) ? text.replace(/\s+/g, ' ') : text,
    comment: rest.slice(end + 1).trim(),
  }
}

export function parseSources(text: string): SourceLine[] {
  return (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map(parseSourceLine)
}

export function formatSources(lines: SourceLine[]): string {
  return lines
    .map(({ enabled, text, comment }) => `${enabled ? '' : '# '}${text}${comment && ` # ${comment}`}\n`)
    .join('')
}

/** From its address, without the scheme and the credentials. */
export function fileNameFor(source: string): string {
  const words = source.replace(/\[[^\]]+\]|\w+:\/\//g, '').split(' ')
  const address = words.find((word) => !/^(?:deb|deb-src|)$/.test(word)) ?? ''
  return (address.replace(/^[^@]*@/, '').match(/[a-z\d]+/gi) ?? []).join('_')
}
