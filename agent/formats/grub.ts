export interface GrubEntry {
  title: string
  id?: string
  /** The path of its kernel image. */
  linux?: string
  /** A submenu's. */
  entries: GrubEntry[]
}

/** The menu of a grub.cfg. `fragments` stand where it loads the Boot Loader Specification's entries. */
export function parseGrubMenu(config: string, fragments: GrubEntry[]): GrubEntry[] {
  const top: GrubEntry = { title: '', entries: [] }
  const open = [top]
  for (const line of config.split('\n').map((each) => each.trim())) {
    const [command, ...words] = (line.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []).map((word) => word.replace(/['"]/g, ''))
    const current = open.at(-1)!
    if (command === 'blscfg') current.entries.push(...fragments)
    else if (/^linux(?:16|efi)?$/.test(command ?? '')) current.linux = words[0]
    else if (line === '}' && current !== top) open.pop()
    else if (line.endsWith('{') && !line.startsWith('#')) {
      const idAt = words.findIndex((word) => word === '--id' || word === '$menuentry_id_option')
      const entry = { title: words[0] ?? '', id: idAt < 0 ? undefined : words[idAt + 1], entries: [] }
      if (command === 'menuentry' || command === 'submenu') current.entries.push(entry)
      open.push(entry)
    }
  }
  return top.entries
}

/** What the next boot starts. Undefined if a script decides. */
export function defaultGrubEntry(menu: GrubEntry[], config: string, grubenv: string): GrubEntry | undefined {
  const variable = (name: string) => new RegExp(`^${name}=(.*)`, 'm').exec(grubenv)?.[1]
  const setting = [...config.matchAll(/^\s*set default=["']?(.*?)["']?\s*$/gm)]
    .map(([, value]) => value!)
    .findLast((value) => !value.includes('next_entry'))
  const choice = variable('next_entry') || (setting?.includes('saved_entry') ? variable('saved_entry') : setting) || '0'
  if (choice.includes('$')) return undefined
  let entry: GrubEntry | undefined = { title: '', entries: menu }
  for (const step of choice.split('>')) {
    const entries: GrubEntry[] = entry?.entries ?? []
    entry = /^\d+$/.test(step) ? entries[Number(step)] : entries.find(({ title, id }) => step === id || step === title)
  }
  // GRUB takes the first entry when the chosen one is gone.
  entry ??= menu[0]
  return entry?.entries[0] ?? entry
}
