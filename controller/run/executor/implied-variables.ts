// The variables that Ansible gives a task unless something sets them. They tell of its connection, and do not decide it.
import type { Dict } from '#lib/data.ts'
import type { Keywords, Play } from '../../playbook/model.ts'
import { Scope, type Layer } from '../../template/index.ts'
import { leniently, numberOf, textOf } from './keywords.ts'
import { playDefaultsOf } from './play-defaults.ts'
import type { Run } from './state.ts'

const SPELLINGS = ['host', 'user', 'port', 'timeout', 'private_key_file'].map(
  (word) => [`ansible_${word}`, `ansible_ssh_${word}`] as const,
)

class TaskScope extends Scope {
  readonly given: Scope
  readonly #layers: Layer[]

  constructor(given: Scope, layers: Layer[]) {
    super(layers, given)
    this.given = given
    this.#layers = layers
  }

  override with(layer: Layer): Scope {
    return new TaskScope(this.given.with(layer), [...this.#layers, layer])
  }
}

/** `layers` are those of `given`. */
export function withImplied(given: Scope, layers: Layer[], run: Run, play: Play, keywords: Keywords): Scope {
  const { login } = run.settings
  const known: Dict = {
    ansible_connection: leniently(() => textOf(keywords.connection, given)) ?? login.connection ?? 'ssh',
    ansible_user: leniently(() => textOf(keywords.remoteUser, given)) ?? login.user,
    ansible_port: leniently(() => numberOf(keywords.port ?? login.variables?.ansible_port, given, 'port')),
    ansible_timeout: login.timeout ?? 10,
    ansible_private_key_file: login.privateKey,
    ansible_shell_executable: '/bin/sh',
  }
  const written: Dict = {
    ...playDefaultsOf(run, play).variables,
    ansible_host: '{{ inventory_hostname }}',
    environment: keywords.environment,
  }
  for (const [name, older] of SPELLINGS) {
    if (given.has(older)) written[name] = `{{ ${older} }}`
    else if (given.has(name) || (known[name] ?? written[name]) !== undefined) written[older] = `{{ ${name} }}`
  }
  return new TaskScope(given, [{ values: known, templated: false }, { values: written, templated: true }, ...layers])
}

export function withoutImplied(scope: Scope): Scope {
  return scope instanceof TaskScope ? scope.given : scope
}
