// What is known of hosts from their own reports, in this run and from the fact cache.
import type { Dict } from '#lib/data.ts'
import { isProgrammingError, messageOf } from '#lib/errors.ts'
import type { Inventory } from '../../inventory/index.ts'
import type { Emit } from '../../model/events.ts'
import { maskData } from '../../secrets/index.ts'
import type { Checkpoint } from '../../store/checkpoint.ts'
import { FactFiles, type CachedFacts } from '../../store/fact-files.ts'
import { factDefaultsOf, type Given } from './play-defaults.ts'

/** A host must not be able to redirect the controller by what it reports. */
const CONNECTION_VARIABLE =
  /^(?:nodemend_|previous_ip$|ansible_(?:ssh_(?!host_key_(?!checking))|become|sudo|shell_|private_key|(?:connection|host|host_key_checking|port|user|password|timeout|async_dir|\w+_interpreter)$))/

/** The bundled roles act on it, so it is always a variable, and never comes from the cache. */
const REPAIR_FACT = 'kubeadm_node'

const NONE: CachedFacts = { facts: {}, isComplete: false }

interface Setup extends Given {
  inventory: Inventory
  checkpoint: Checkpoint
  emit: Emit
  isDriftCheck?: boolean
}

export interface HostFacts {
  gathered: Dict
  /** A play has gathered them, in this run or in one that cached them. */
  hasFacts: boolean
}

export class Facts {
  readonly #run: Setup
  readonly #files: FactFiles | undefined
  readonly #injects: boolean
  readonly #atStart = new Map<string, HostFacts>()
  readonly #unsaved = new Map<string, CachedFacts>()
  readonly #warnings = new Set<string>()

  constructor(run: Setup) {
    const { factCache, injectsFacts = true } = factDefaultsOf(run)
    this.#run = run
    this.#files = factCache && new FactFiles(factCache)
    this.#injects = injectsFacts
    if (run.settings.flushCache) for (const name of [...run.inventory.hostNames, 'localhost']) this.forget(name)
  }

  /** What the run began with. It goes to the checkpoint, since the cache will be another by the time of a resume. */
  atStart(name: string): HostFacts {
    if (!this.#files) return { gathered: {}, hasFacts: false }
    if (this.#atStart.has(name)) return this.#atStart.get(name)!
    const { checkpoint, isDriftCheck } = this.#run
    const key = `${name} cached facts`
    const recorded = checkpoint.recall(key)?.reply.result as CachedFacts | undefined
    const cached = recorded ?? this.#read(name)
    if (!recorded) checkpoint.record({ key, reply: { result: cached } }, { needed: false, hidden: false })
    const known = { gathered: {}, hasFacts: cached.isComplete && !isDriftCheck }
    this.add(known, { ...cached.facts, [REPAIR_FACT]: undefined })
    this.#atStart.set(name, known)
    return known
  }

  add({ gathered }: HostFacts, facts: Dict): void {
    const safe = safeEntries(facts)
    const bare = safe.map(([name, value]) => [name === 'ansible_local' ? name : name.replace(/^ansible_/, ''), value])
    const ansible_facts = { ...(gathered.ansible_facts as Dict | undefined), ...Object.fromEntries(bare) }
    const variables = safe.filter(([name]) => this.#injects || name === 'ansible_local' || name === REPAIR_FACT)
    Object.assign(gathered, Object.fromEntries(variables), { ansible_facts })
  }

  /** `areAll` says that a play has gathered them. */
  cache(name: string, facts: Dict, areAll: boolean): void {
    if (!this.#files) return
    const earlier = this.#unsaved.get(name) ?? NONE
    this.#unsaved.set(name, { facts: { ...earlier.facts, ...facts }, isComplete: areAll || earlier.isComplete })
  }

  forget(name: string): void {
    this.#unsaved.delete(name)
    this.#use((files) => files.remove(name))
  }

  /** A fact that holds a secret is left out, and the next run then gathers that host's facts again. */
  save(): void {
    for (const [name, unsaved] of this.#unsaved) {
      const stored = this.#read(name)
      const all = safeEntries({ ...stored.facts, ...unsaved.facts, [REPAIR_FACT]: undefined })
      const kept = all.filter((entry) => !holdsSecret(entry))
      const isComplete = (unsaved.isComplete || stored.isComplete) && kept.length === all.length
      this.#use((files) => files.write(name, this.#addressOf(name), { facts: Object.fromEntries(kept), isComplete }))
    }
  }

  #read(name: string): CachedFacts {
    return this.#use((files) => files.read(name, this.#addressOf(name))) ?? NONE
  }

  #addressOf(name: string): string {
    const { ansible_host, ansible_ssh_host } = this.#run.inventory.varsOf(name)
    return String(ansible_ssh_host ?? ansible_host ?? name)
  }

  /** A run can do without its cache. */
  #use<T>(work: (files: FactFiles) => T): T | undefined {
    try {
      return this.#files && work(this.#files)
    } catch (error) {
      if (isProgrammingError(error)) throw error
      const message = `The fact cache is passed over: ${messageOf(error)}`
      if (!this.#warnings.has(message)) this.#run.emit({ type: 'warning', message })
      this.#warnings.add(message)
      return undefined
    }
  }
}

function safeEntries(facts: Dict): [string, unknown][] {
  const isSafe = (name: string) => !CONNECTION_VARIABLE.test(name) && name !== 'ansible_facts' && name !== '__proto__'
  return Object.entries(facts).filter(([name, value]) => value !== undefined && isSafe(name))
}

function holdsSecret([name, value]: [string, unknown]): boolean {
  const named = { [name]: value }
  return maskData(named) !== named
}
