/** A shell wildcard as Python's fnmatch reads it: `*` and `?` also match a slash or a leading dot. */
export function compileGlob(glob: string): RegExp {
  const source = glob.replace(/\*+|\[(!?)(\]?[^\]]*)\]|[\\^$.+?()[\]{}|]/g, (part, not?: string, members?: string) => {
    if (members !== undefined) return `[${not ? '^' : ''}${setOf(members)}]`
    if (part.startsWith('*')) return '.*'
    return part === '?' ? '.' : `\\${part}`
  })
  return new RegExp(`^${source}$`, 'su')
}

/** A range that runs backwards matches nothing. */
function setOf(members: string): string {
  const literal = (character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`
  return members.replace(/(.)(?:-(.))?/gsu, (_, first: string, last: string = first) =>
    first <= last ? `${literal(first)}-${literal(last)}` : '',
  )
}
