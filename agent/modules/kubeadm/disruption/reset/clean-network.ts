import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import { dirname, join, resolve } from 'node:path'
import type { Change } from '../../../../../protocol/change.ts'
import { NodemendError } from '../../../../../protocol/errors.ts'
import { CNI_DIR, KNOWN_CNIS } from '../../../../cluster/cni.ts'
import { parseObject } from '../../../../cluster/yaml-object.ts'
import { splitHostPort } from '../../../../formats/address.ts'
import { clusterRulesRemoval } from '../../../../formats/iptables.ts'
import type { Host } from '../../../../host/host.ts'
import { hasProgram } from '../../../builtin/system/programs.ts'
import type { Module } from '../../../module.ts'
import { refuse } from '../refuse.ts'
import { isJoined, readRecord } from './record.ts'

const CNI_STATE = '/var/lib/cni'
const IPVS_LINK = 'kube-ipvs0'
/** cilium_net goes with its peer, cilium_host. */
const LINKS =
  /^(?:cni0|flannel(?:(?:-v6)?\.\d+|-wg(?:-v6)?|0)|cali[\da-f]{11}|vxlan(?:-v6)?\.calico|w(?:ireguard|g-v6)\.cali|cilium_(?:host|vxlan|geneve|wg0)|lxc(?:_health|[\da-f]{12})|kube-(?:ipvs0|bridge|dummy-if))$/
const NFT_TABLES = /^table (\w+) (kube-proxy|flannel-ipv[46]|calico(?:-arp)?)$/gm
const IP_SETS = /^(?:KUBE-|cali[46]0|cilium_|weave-).*/gm
const NODE_PORTS = { first: 30000, last: 32767 }

export const cleanNetwork: Module<typeof specs.cleanNetwork> = async ({ cni_files }, host) => {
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
  const entries = await Promise.all([
    removeRules(host),
    listed(host, ['nft', 'list', 'tables'], NFT_TABLES, ([, ...table]) => ['nft', 'delete', 'table', ...table]),
    listed(host, ['ipset', 'list', '-name'], IP_SETS, ([name]) => ['ipset', 'destroy', name!]),
    ipvs ? removeVirtualServers(host) : [],
  ])
  return {
    changes: [...files, ...entries.flat(), ...links.map((name) => run(['ip', 'link', 'delete', name]))],
    warnings: ipvs && !hasProgram(host.files, 'ipvsadm') ? ["kube-proxy's IPVS entries stay, for want of ipvsadm"] : [],
  }
}

function cniFilePath(name: string): string {
  const path = resolve(CNI_DIR, name)
  if (dirname(path) === CNI_DIR) return path
  throw new NodemendError('invalid-argument', `cni_files: ${name} is not a file in ${CNI_DIR}`, {
    hint: 'Give the names of files in that folder.',
  })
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
  const paths = [
    ...names.filter(isOwn).map((name) => join(CNI_DIR, name)),
    ...state.map((name) => join(CNI_STATE, name)),
  ]
  return paths.map((path) => ({ kind: 'remove', path, secret: true }))
}

/** Pods bring their own iptables, so the rules may be in either back end. */
async function removeRules(host: Host): Promise<Change[]> {
  const tools = ['iptables', 'ip6tables'].flatMap((tool) => {
    const both = [`${tool}-legacy`, `${tool}-nft`].filter((name) => hasProgram(host.files, `${name}-save`))
    return both.length > 0 ? both : tool
  })
  const saved = await Promise.all(tools.map((tool) => host.query([`${tool}-save`])))
  return tools.flatMap((tool, index) => {
    const stdin = clusterRulesRemoval(saved[index]!.stdout)
    return stdin ? { ...run([`${tool}-restore`, '--noflush']), stdin, why: "delete the cluster's chains" } : []
  })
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

async function listed(host: Host, list: string[], own: RegExp, removal: (match: string[]) => string[]) {
  return [...(await host.query(list)).stdout.matchAll(own)].map((match) => run(removal(match)))
}

function run(argv: string[]) {
  return { kind: 'command', argv, repeatable: true } as const
}
