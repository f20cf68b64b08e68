// `doctor --bundle`: a recording without its secrets, and each host's configuration and logs.
import { readFileSync } from 'node:fs'
import { scrub, scrubData } from '#lib/scrub.ts'
import { packagePath } from '../model/paths.ts'
import type { Reading } from '../run/read-hosts.ts'
import { maskText } from '../secrets/index.ts'
import type { Bundle } from './bundle.ts'
import type { Recording } from './recording.ts'

export async function makeBundle(
  given: Reading,
  recording: Recording,
  about: Pick<Bundle, 'run' | 'leftOut'>,
): Promise<Bundle> {
  const { inventory } = given
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }
  return {
    nodemend: version,
    ...about,
    groups: Object.fromEntries(inventory.groupNames().map((name) => [name, inventory.hostsOf(name)])),
    recording: withoutSecrets(recording),
    files: [],
  }
}

/** The names of hosts, checks and roles hold it together, and must survive a password such as `worker`. */
function withoutSecrets({ made, hosts, checks, asked, nodes, errors, invocation, ...rest }: Recording): Recording {
  return {
    made,
    hosts,
    checks,
    asked,
    nodes: nodes.map(({ host, role, roles, ...facts }) => ({ host, role, roles, ...scrubData(facts, clean) })),
    errors: errors.map(({ error, ...host }) => ({ ...host, error: { ...scrubData(error, clean), code: error.code } })),
    invocation: { ...invocation, flags: invocation.flags.map(clean) },
    ...scrubData(rest, clean),
  }
}

/** Only the controller knows the inventory's passwords. */
function clean(text: string): string {
  return scrub(maskText(text))
}
