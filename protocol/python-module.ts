// What the controller sends to run a module that is not native.
import type { Body } from './messages.ts'
import { defineStep } from './spec.ts'

/** How a module takes its arguments: through AnsibleModule, in a file of JSON or of `key=value`, or in its own text. */
export type ModuleStyle = 'python' | 'json-file' | 'pairs-file' | 'binary' | 'inline'

export interface ModuleCall {
  name: string
  style: ModuleStyle
  /** In the style `python`, each is gzipped JSON of files by their paths. In the others, it is the module's file. */
  parts: Body[]
  importName: string
  /** As the module reads them. */
  arguments: string
  /** The words before the module's path. Absent means the host's Python. */
  interpreter?: string[]
  /** It runs in its own check mode. */
  check: boolean
}

export const runModule = defineStep<ModuleCall>('run_module')
