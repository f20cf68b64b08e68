import { parseCidr } from '#agent/formats/address.ts'
import { isProxyName, missingFromNoProxy, proxySetting } from '#agent/formats/no-proxy.ts'
import { namesOf, proxiesIn, type Policy } from '../policy.ts'
import { editSources, withProxy, type HostSources, type Service, type Source } from './sources.ts'

const BY_HAND = 'Edit it by hand.'
const WIDER_SCOPE = '`-e proxy_scope=all` edits it too.'

/** Warns of the files that no scope edits. */
export function warnOfUneditable({ services, logins, shells, manager }: HostSources, policy: Policy): string[] {
  const all = [...services.flatMap(({ sources }) => sources), ...logins]
  const obscure = new Set(all.filter(hidesProxy).map(({ path }) => path))
  return [
    ...loginShellWarnings(shells, policy, BY_HAND),
    ...editSources(manager, policy).map(
      ({ source }) => `${source.path} gives ${namesOf(source.variables)} to every service. ${BY_HAND}`,
    ),
    ...[...obscure].map((path) => `${path} seems to set a proxy variable by more than a plain assignment. ${BY_HAND}`),
  ]
}

/** Warns of the files that only the scope `all` would edit. */
export function warnOfKept({ services, logins }: HostSources, policy: Policy, exempt: string[]): string[] {
  return [
    ...loginShellWarnings(logins, policy, WIDER_SCOPE),
    ...services.flatMap((service) => blockedRanges(service, exempt)),
  ]
}

/** Whether it sets a proxy indirectly, as `export ${scheme}_proxy=...` in a loop does. */
function hidesProxy({ edited }: Source): boolean {
  const withoutPlainOnes = edited({ value: (name, value) => (isProxyName(name) ? null : value) })
  return /^(?![ \t]*;)[^#\n]*_proxy=/im.test(withoutPlainOnes)
}

/** kubeadm copies the variables of the shell that runs it. */
function loginShellWarnings(sources: Source[], policy: Policy, nextStep: string): string[] {
  return editSources(sources, policy).map(
    ({ source }) =>
      `${source.path} sets ${namesOf(source.variables)}, which the next \`kubeadm upgrade\` from a login shell would put back. ${nextStep}`,
  )
}

/** CNI plugins inherit the runtime's variables, and some call the API at its service address. */
function blockedRanges({ name, sources }: Service, exempt: string[]): string[] {
  const variables = sources.flatMap((source) => source.variables)
  const noProxy = proxySetting(Object.fromEntries(variables.map((each) => [each.name, each.value])), 'no_proxy')
  const ranges = missingFromNoProxy(noProxy, exempt.filter(parseCidr))
  if (proxiesIn(variables).length === 0 || ranges.length === 0) return []
  return [
    `${name} keeps its proxy (${withProxy(sources).join(', ')}) and does not exempt ${ranges.join(', ')}, which can leave new pods without a network. ${WIDER_SCOPE}`,
  ]
}
