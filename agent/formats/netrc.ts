export interface Login {
  login?: string
  password?: string
}

/** The entry of a .netrc for this machine, or else its default one. */
export function findLogin(text: string, machine: string): Login | undefined {
  const withoutMacros = text.replace(/^\s*macdef\s.*?(?:\n\r?\n|(?!.))/gms, '')
  const found = withoutMacros.matchAll(/(?<!\bpassword\s+)#.*|("(?:\\.|[^"\\])*"|\S+)/g)
  const words = [...found].flatMap(([, word]) => word ?? [])
  const next = () =>
    words
      .shift()
      ?.replace(/^"(.*)"$/s, '$1')
      .replace(/\\(.)/gs, '$1')
  const entries = new Map<string | undefined, Login>()
  let entry: Login = {}
  for (let word = next(); word !== undefined; word = next()) {
    const value = word === 'default' ? undefined : next()
    if (word === 'machine' || word === 'default') entries.set(value, (entry = {}))
    else if (word === 'login' || word === 'user') entry.login = value
    else if (word === 'password') entry.password = value
  }
  return entries.get(machine) ?? entries.get(undefined)
}
