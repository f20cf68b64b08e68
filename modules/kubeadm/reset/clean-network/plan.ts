import { dirname, join, resolve } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { clusterRulesRemoval } from '#agent/formats/iptables.ts'
import { CNI_DIR, KNOWN_CNIS } from '#agent/kubeadm/cni.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { badArguments, refuse } from '#lib/errors.ts'
import { hasProgram } from '../../../builtin/system/programs.ts'
import { isJoined, readRecord } from '../record.ts'
import type * as specs from './spec.ts'

interface Rules {
  tool: string
  saved: string
}

const CNI_STATE = '/var/lib/cni'
const IPVS_LINK = 'kube-ipvs0'
/** cilium_net goes with its peer, cilium_host. */
const LINKS =
  /^(?:cni0|flannel(?:(?:-v6)?\.\d+|-wg(?:-v6)?|0)|cali[\da-f]{11}|vxlan(?:-v6)?\.calico|w(?:ireguard|g-v6)\.cali|cilium_(?:host|vxlan|geneve|wg0)|lxc(?:_health|[\da-f]{12})|kube-(?:ipvs0|bridge|dummy-if))$/
const NFT_TABLES = /^table (\w+) (kube-proxy|flannel-ipv[46]|calico(?:-arp)?)$/gm
const IP_SETS = /^(?:KUBE-|cali[46]0|cilium_|weave-).*/gm
/** With iptables-nft the kernel lets go of a set a moment after its last rule is deleted. Fails if the set is gone. */
const AWAIT_UNUSED =
  'for n in $(seq 10); do ipset list -terse "$1" | grep -q "^References: [1-9]" || break; sleep 1; done; ipset list -name "$1"'
const NODE_PORTS = { first: 30000, last: 32767 }

export const cleanNetwork: Planner<typeof specs.cleanNetwork> = async ({ cni_files }, host) => {
  const named = cni_files.map(cniFilePath)
  if (isJoined(host) && readRecord(host)?.stage !== 'wiped') {
    refuse(
      'This node is still part of a cluster, whose network this would cut',
      'Run `kubeadm_reset` before this task.',
    )
  }
  const files = removeFiles(host, named)
  if (!host.live) return { changes: files }
  const links = host.files.list('/sys/class/net').filter((name) => LINKS.test(name))
  const ipvs = links.includes(IPVS_LINK)
  const rules = await savedRules(host)
  const sets = await removeSets(host, rules)
  const entries = await Promise.all([
    rules.flatMap(removeRules),
    removeTables(host),
    sets.changes,
    ipvs ? removeVirtualServers(host) : [],
  ])
  return {
    changes: [...files, ...entries.flat(), ...links.map(removeLink)],
    warnings: [
      ...sets.warnings,
      ...(ipvs && !hasProgram(host.files, 'ipvsadm') ? ["kube-proxy's IPVS entries stay, for want of ipvsadm"] : []),
    ],
  }
}

function cniFilePath(name: string): string {
  const path = resolve(CNI_DIR, name)
  if (dirname(path) === CNI_DIR) return path
  throw badArguments(`cni_files: ${name} is not a file in ${CNI_DIR}`, 'Give the names of files in that folder.')
}

function removeFiles({ files }: Host, named: string[]): Change[] {
  const names = files.list(CNI_DIR).filter((name) => files.lstat(join(CNI_DIR, name))?.type !== 'directory')
  const isOwn = (name: string) => named.includes(join(CNI_DIR, name)) || KNOWN_CNIS.some((cni) => cni.files.test(name))
  // The runtime uses the first configuration. The addresses handed out for any other that stays are not the cluster's.
  const otherNetworks = names
    .filter((name) => /\.(?:conf|conflist|json)$/.test(name))
    .filter((name, index) => index > 0 && !isOwn(name))
    .flatMap((name) => parseObject<{ name?: string }>(files.readText(join(CNI_DIR, name)))?.name ?? [])
  const isOthers = (name: string) => otherNetworks.some((network) => name === network || name.startsWith(`${network}-`))
  const state = files.list(CNI_STATE).flatMap((top) => {
    const entries = files.stat(join(CNI_STATE, top))?.type === 'directory' ? files.list(join(CNI_STATE, top)) : []
    return entries.some(isOthers) ? entries.filter((name) => !isOthers(name)).map((name) => join(top, name)) : top
  })
  const paths = [...names.filter(isOwn).map((name) => join(CNI_DIR, name)), ...state.map((at) => join(CNI_STATE, at))]
  return paths.map((path) => ({ kind: 'remove', path, secret: true }))
}

/** Pods bring their own iptables, so the rules may be in either back end. */
async function savedRules(host: Host): Promise<Rules[]> {
  const tools = ['iptables', 'ip6tables'].flatMap((tool) => {
    const both = [`${tool}-legacy`, `${tool}-nft`].filter((name) => hasProgram(host.files, `${name}-save`))
    return both.length > 0 ? both : tool
  })
  return Promise.all(tools.map(async (tool) => ({ tool, saved: (await host.query([`${tool}-save`])).stdout })))
}

function removeRules({ tool, saved }: Rules): Change[] {
  const stdin = clusterRulesRemoval(saved)
  return stdin ? [{ ...run([`${tool}-restore`, '--noflush']), stdin, why: "delete the cluster's chains" }] : []
}

async function removeSets(host: Host, rules: Rules[]): Promise<{ changes: Change[]; warnings: string[] }> {
  const own: string[] = (await host.query(['ipset', 'list', '-name'])).stdout.match(IP_SETS) ?? []
  const headers = own.length > 0 ? (await host.query(['ipset', 'list', '-terse'])).stdout : ''
  const staying = rules.flatMap(rulesThatStay)
  const used = own.filter((name) => staying.some((rule) => rule.includes(`-set ${name} `)))
  // A list of sets holds on to its members.
  const rank = (name: string) => (headers.includes(`Name: ${name}\nType: list:set`) ? 0 : 1)
  return {
    changes: own
      .filter((name) => !used.includes(name))
      .sort((a, b) => rank(a) - rank(b))
      .map((name) => ({ ...run(['ipset', 'destroy', name]), onlyIf: ['sh', '-c', AWAIT_UNUSED, 'sh', name] })),
    warnings: used.map((name) => `The IP set ${name} stays, since another rule uses it`),
  }
}

function rulesThatStay({ saved }: Rules): string[] {
  const steps = new Set(clusterRulesRemoval(saved).split('\n'))
  const rules = saved.split('\n').filter((line) => line.startsWith('-A '))
  return rules.filter((rule) => !steps.has(rule.replace('-A', '-D')) && !steps.has(`-F ${rule.split(' ')[1]}`))
}

/** A pod's link goes with its namespace, which the kernel also takes down late. */
function removeLink(name: string): Change {
  return { ...run(['ip', 'link', 'delete', name]), onlyIf: ['ip', 'link', 'show', name] }
}

/** Those of service addresses and node ports. keepalived may have others. */
async function removeVirtualServers(host: Host): Promise<Change[]> {
  const { stdout } = await host.query(['ip', '-o', 'address', 'show', 'dev', IPVS_LINK])
  const addresses = [...stdout.matchAll(/ inet6? ([^/ ]+)/g)].map(([, address]) => address)
  const servers = (await host.query(['ipvsadm', '--save', '-n'])).stdout.match(/(?<=^-A )\S+ \S+/gm) ?? []
  const own = servers.filter((server) => {
    const { host: address, port } = splitHostPort(server.split(' ')[1]!)
    return addresses.includes(address) || (Number(port) >= NODE_PORTS.first && Number(port) <= NODE_PORTS.last)
  })
  const stdin = own.map((server) => `-D ${server}\n`).join('')
  return stdin ? [{ ...run(['ipvsadm', '--restore']), stdin, why: "delete kube-proxy's virtual servers" }] : []
}

async function removeTables(host: Host): Promise<Change[]> {
  const { stdout } = await host.query(['nft', 'list', 'tables'])
  return [...stdout.matchAll(NFT_TABLES)].map(([, ...table]) => run(['nft', 'delete', 'table', ...table]))
}

function run(argv: string[]) {
  return { kind: 'command', argv, repeatable: true } as const
}
