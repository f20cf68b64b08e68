import { shellQuote } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Ask, Emit } from '../../model/events.ts'
import { describeEndpoint, type Endpoint } from '../config/endpoint.ts'
import { fingerprint, isEntryFor, knownName, readKnownHosts, typeOf, type HostKey } from './known-hosts.ts'
import { readPins } from './pins.ts'

export interface Trust {
  provisional?: { knownAs: (address: string) => boolean; pin: () => void }
  /** To be called once the host has proved that it holds the key. */
  proved: () => void
}

export const USER_KNOWN_HOSTS = ['~/.ssh/known_hosts', '~/.ssh/known_hosts2']

const warned = new WeakSet<ConnectHooks['emit']>()

/** Which keys an endpoint may show. Both SSH transports ask here. */
export function loadHostKeys(endpoint: Endpoint, { emit, ask }: ConnectHooks) {
  const { target, port } = endpoint
  const userFiles = endpoint.paths('userknownhostsfile', USER_KNOWN_HOSTS)
  const globalFiles = endpoint.paths('globalknownhostsfile', ['/etc/ssh/ssh_known_hosts', '/etc/ssh/ssh_known_hosts2'])
  const files = [...userFiles, ...globalFiles].map(readKnownHosts)
  const pins = readPins(target.pinScope)
  const pinned = pins.get(target.name)
  const name = endpoint.word('hostkeyalias')?.toLowerCase() ?? knownName(endpoint.address, port)
  const previousNames = target.previousAddresses.map((address) => knownName(address, port))
  const checking = endpoint.word('stricthostkeychecking')?.toLowerCase() ?? 'ask'
  const unchecked = ['no', 'off', 'false'].includes(checking)
  const mayBeProvisional = target.moved && !pinned
  const where = `${target.name} (${describeEndpoint(endpoint)})`

  const everyEntry = () => files.flatMap((file) => [...file.byKey.values()].flat())
  const entriesFor = (names: string[]) => everyEntry().filter((entry) => names.some((one) => isEntryFor(entry, one)))
  const entriesWith = (key: HostKey) => files.flatMap((file) => file.byKey.get(key) ?? [])
  const isKnownAs = (key: HostKey, known: string) => entriesWith(key).some((entry) => isEntryFor(entry, known))
  const warn = (message: string) => emit({ type: 'warning', host: target.name, message })

  if (unchecked && !warned.has(emit)) {
    warned.add(emit)
    const message = 'StrictHostKeyChecking=no is taken as accept-new: a changed host key is still refused.'
    emit({ type: 'warning', message })
  }
  return {
    userFiles,
    pinned,
    recognize,
    admit,
    /** The keys that would be recognized, perhaps provisionally. It reads every entry. */
    candidates: () => (mayBeProvisional ? everyEntry() : entriesFor([name, ...previousNames])).map(({ key }) => key),
    withFingerprint: (wanted: string) =>
      [...(pinned ? [pinned] : []), ...everyEntry().map(({ key }) => key)].find((key) => fingerprint(key) === wanted),
    hasAuthority: () => files.some((file) => file.authorities.some((entry) => isEntryFor(entry, name))),
  }

  /** Trusts a key that known_hosts or a pin already has, without a question. */
  function recognize(key: HostKey): Trust | undefined {
    const revoked = files.map((file) => file.revoked.get(key)).find(Boolean)
    if (revoked) {
      throw new NodemendError('host-key', `The host key of ${where} is revoked: ${fingerprint(key)}.`, {
        place: { file: revoked.file, line: revoked.line },
        hint: 'Give the host a new key, and add that to known_hosts.',
      })
    }
    if (key === pinned || [name, ...previousNames].some((known) => isKnownAs(key, known))) {
      return { proved: () => pin(key) }
    }
    if (!mayBeProvisional || entriesWith(key).length === 0) return undefined
    const trust: Trust = {
      proved() {},
      provisional: {
        knownAs: (address) => isKnownAs(key, knownName(address, port)) || isKnownAs(key, knownName(address, 22)),
        pin() {
          pin(key)
          trust.provisional = undefined
        },
      },
    }
    return trust
  }

  /** Decides on a key that was not recognized: a changed one is refused, and a new one needs consent. */
  async function admit(key: HostKey): Promise<Trust> {
    const shown = `${typeOf(key)} ${fingerprint(key)}`
    refuseIfChanged(shown)
    if (!unchecked && checking !== 'accept-new') {
      const mayAsk = checking === 'ask' && !endpoint.isOn('batchmode', false)
      const answer = mayAsk && (await ask?.(`The host key of ${where} is unknown: ${shown}. Trust it? [yes/no] `))
      if (!answer || !/^y(es)?$/i.test(answer.trim())) {
        throw new NodemendError('host-key', `The host key of ${where} is unknown: ${shown}.`, {
          hint:
            'Check the fingerprint and add the key to known_hosts, as connecting once with ssh does. ' +
            'If the host has moved, set previous_ip to its old address.',
        })
      }
    }
    return {
      proved() {
        const [file] = userFiles
        const hashed = endpoint.isOn('hashknownhosts', false)
        if (file && !isKnownAs(key, name)) store(file, () => readKnownHosts(file).add(name, key, hashed))
        pin(key)
      },
    }
  }

  function refuseIfChanged(shown: string): void {
    const [entry] = entriesFor([name])
    if (!entry && !pinned) return
    const steps = [
      entry && `run \`ssh-keygen -f ${shellQuote(entry.file)} -R ${shellQuote(name)}\``,
      pinned && `delete the lines of ${target.name} from ${pins.file}`,
    ]
    throw new NodemendError('host-key', `The host key of ${where} has changed: it is now ${shown}.`, {
      place: entry && { file: entry.file, line: entry.line },
      hint:
        'Another machine may hold this address, or intercept it. If the host has moved, set previous_ip to its old ' +
        `address. If it was reinstalled, ${steps.filter(Boolean).join(' and ')}.`,
    })
  }

  function pin(key: HostKey): void {
    const old = pins.get(target.name)
    if (old && old !== key) warn(`${where} has another host key than last time. known_hosts vouches for the new one.`)
    store(pins.file, () => pins.set(target.name, key))
  }

  /** A read-only home is no reason to refuse a host that was verified. */
  function store(file: string, write: () => void): void {
    try {
      write()
    } catch (error) {
      warn(`The host key could not be saved in ${file}: ${messageOf(error)}`)
    }
  }
}

export function passwordWithheld(name: string): NodemendError {
  const message = `${name} needs a password, and its host key is known only under another address.`
  return new NodemendError('host-key', message, {
    hint: 'No password is sent to a host that is not yet verified. Set previous_ip to its old address.',
  })
}

export interface ConnectHooks {
  emit: Emit
  ask?: Ask
}
