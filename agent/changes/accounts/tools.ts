import type { WritableHost } from '../../os/writable-host.ts'
import { failure } from '../system.ts'

/** Runs the programs of one change, and gathers what they print. */
export class Tools {
  readonly output = { stdout: '', stderr: '' }
  readonly #host: WritableHost

  constructor(host: WritableHost) {
    this.#host = host
  }

  /** A password's hash goes in `stdin`, since every user can see a command line. */
  async run(argv: string[], stdin?: string): Promise<void> {
    const outcome = await this.#host.run({ argv, stdin })
    const hint = this.#host.user.uid === 0 ? undefined : 'If it needs root, set `become: true`.'
    if (outcome.rc !== 0) throw failure(`run ${argv[0]}`, outcome, hint)
    this.output.stdout += outcome.stdout
    this.output.stderr += outcome.stderr
  }

  /** Does nothing without options. */
  async alter(program: string, options: string[], name: string): Promise<void> {
    if (options.length > 0) await this.run([program, ...options, '--', name])
  }
}

/** Each option whose value is set, and that value. */
export function optionsOf(values: Record<string, string | number | string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([option, value]) => (value === undefined ? [] : [option, String(value)]))
}
