import { specs as addresses } from './addresses.ts'
import { specs as cluster } from './cluster.ts'
import { specs as control } from './control.ts'
import { specs as disruption } from './disruption.ts'
import { specs as files } from './files.ts'
import { specs as proxy } from './proxy.ts'
import { specs as remedies } from './remedies.ts'
import type { Spec } from './spec.ts'
import { specs as system } from './system.ts'

/** Every module that a playbook can name, grouped as the reference lists them. */
export const SPEC_GROUPS: Record<string, Spec[]> = {
  Files: files,
  'Commands and the system': system,
  'Control of the run': control,
  'The cluster': cluster,
  'Proxy settings': proxy,
  'Addresses and certificates': addresses,
  'Taking a node out of service': disruption,
  'Tokens, pod networks and webhooks': remedies,
}

export const SPECS: ReadonlyMap<string, Spec> = new Map(
  Object.values(SPEC_GROUPS)
    .flat()
    .flatMap((spec) => [spec.name, ...(spec.aliases ?? [])].map((name) => [name, spec] as const)),
)
