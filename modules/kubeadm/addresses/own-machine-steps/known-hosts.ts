import { resolveEndpoint } from '#controller/transport/config/endpoint.ts'
import { isEntryFor, knownName, readKnownHosts } from '#controller/transport/host-keys/known-hosts.ts'
import { loadHostKeys } from '#controller/transport/host-keys/trust.ts'
import type { Target } from '#controller/transport/index.ts'
import { shellQuote } from '#lib/data.ts'
import type { AddressPair } from '../mapping.ts'

interface Edit {
  file: string
  /** As known_hosts files the host's new address. */
  name: string
  /** The names whose lines are to go. */
  stale: string[]
  isKnown: boolean
  line: string
}

/** They move each host's verified key to its new address. Removals come first, since hosts may have changed places. */
export function knownHostsCommands(targets: Target[], pairs: AddressPair[], isSet = false): string[] {
  const edits = targets.flatMap((target) => (target.connection === 'local' ? [] : editFor(target, pairs, isSet)))
  const removal = (file: string, name: string) => `ssh-keygen -f ${shellQuote(file)} -R ${shellQuote(name)}`
  const removals = new Set(edits.flatMap(({ file, stale }) => stale.map((name) => removal(file, name))))
  const additions = edits
    .filter(({ file, name, isKnown }) => !isKnown || removals.has(removal(file, name)))
    .map(({ file, line }) => `printf '%s\\n' ${shellQuote(line)} >> ${shellQuote(file)}`)
  return [...removals, ...additions]
}

/** A host that is dialled by a name keeps its line. One whose address the run has set is still dialled by the old one. */
function editFor(target: Target, pairs: AddressPair[], isSet: boolean): Edit | [] {
  const endpoint = resolveEndpoint(target)
  const dialled = endpoint.address.toLowerCase()
  const pair =
    pairs.find(({ to }) => to === dialled) ?? pairs.find(({ from, lost }) => from === dialled && !lost && isSet)
  if (!pair || endpoint.word('hostkeyalias')) return []
  const { userFiles, pinned: key } = loadHostKeys(endpoint, { emit: () => {} })
  const [file] = userFiles
  if (!key || !file) return []
  const [old, name] = [knownName(pair.from, endpoint.port), knownName(pair.to, endpoint.port)]
  const { byKey } = readKnownHosts(file)
  const own = byKey.get(key) ?? []
  const atOld = own.filter((entry) => isEntryFor(entry, old))
  const isKnown = own.some((entry) => isEntryFor(entry, name))
  const isAnothers = !isKnown && [...byKey.values()].flat().some((entry) => isEntryFor(entry, name))
  // ssh-keygen removes a whole line, and the host's other names with it.
  const others = atOld.flatMap(({ names }) => names.split(',')).filter((each) => each !== old && !each.startsWith('|'))
  return {
    file,
    name,
    stale: [...(atOld.length > 0 ? [old] : []), ...(isAnothers ? [name] : [])],
    isKnown: isKnown && others.length === 0,
    line: `${[...new Set([name, ...others])].join(',')} ${key}`,
  }
}
