import type { Host } from '#agent/api/host.ts'
import { parseIptables } from '#agent/formats/iptables-rules.ts'
import { parseNftTables } from '#agent/formats/nft-rules.ts'
import { SYSTEM_PATH } from '#agent/os/processes.ts'
import type { FirewallTable } from '#protocol/firewall.ts'
import { defineCollector, EVERY_ROLE } from '../../collector.ts'
import { nodeAddress } from '../network/links.ts'
import { pruned } from './prune.ts'

type Family = 'ip' | 'ip6'
type Listed = Omit<FirewallTable, 'tool'>

const LIST_SECONDS = 2
/** The table `nat` drops nothing, and in a large cluster it takes seconds to list. */
const FILTERING = ['raw', 'mangle', 'filter']
/** These hold Services and network policies, which doctor does not judge. */
const CLUSTER_TABLES = /^(?:kube-proxy|calico|kindnet|kube-network-policies)/

/** The rules that can stop a packet of the node's family of addresses. It is empty on most hosts. */
export const firewall = defineCollector({ on: EVERY_ROLE }, async ({ host }) => {
  const family = nodeAddress(host)?.includes(':') ? 'ip6' : 'ip'
  const [legacy, modern] = await Promise.all([readLegacy(host, family), readNftables(host, family)])
  return pruned([...legacy, ...modern])
})

/** Only the tables that the kernel has, since listing another would load its module. */
async function readLegacy(host: Host, family: Family): Promise<FirewallTable[]> {
  const loaded = host.files.readText(`/proc/net/${family}_tables_names`)?.split('\n') ?? []
  const names = FILTERING.filter((name) => loaded.includes(name))
  return (await Promise.all(names.map((name) => readIptables(host, family, 'legacy', name)))).flat()
}

/** nft cannot show all that iptables puts into its tables, nor iptables what nft does. Each reads its own. */
async function readNftables(host: Host, family: Family): Promise<FirewallTable[]> {
  const outline = await output(host, ['nft', 'list', 'chains'])
  const tables: Listed[] =
    outline === undefined ? FILTERING.map((name) => ({ family, name, chains: [] })) : parseNftTables(outline)
  const read = async (table: Listed) => {
    const saved = isOfIptables(table) ? await readIptables(host, family, 'nft', table.name) : []
    if (saved.length > 0 || outline === undefined) return saved
    const listed = await output(host, ['nft', '--handle', 'list', 'table', table.family, table.name])
    return parseNftTables(listed ?? '').map((each) => ({ tool: 'nft', ...each }))
  }
  const wanted = tables.filter((each) => [family, 'inet'].includes(each.family) && !CLUSTER_TABLES.test(each.name))
  return (await Promise.all(wanted.map(read))).flat()
}

function isOfIptables({ family, name, chains }: Listed): boolean {
  const hasItsNames = chains.every((chain) => !chain.hook || chain.name === chain.hook.toUpperCase())
  return family !== 'inet' && FILTERING.includes(name) && hasItsNames
}

async function readIptables(host: Host, family: Family, backend: string, name: string): Promise<FirewallTable[]> {
  const plain = `${family}tables`
  const program = SYSTEM_PATH.map((folder) => `${folder}/${plain}`).find((path) => host.files.stat(path))
  const usual = program && host.files.realpath(program).includes('nft') ? 'nft' : 'legacy'
  const tool = backend === usual ? plain : `${plain}-${backend}`
  const chains = parseIptables((await output(host, [`${tool}-save`, '-t', name])) ?? '')
  return chains.length > 0 ? [{ tool, family, name, chains }] : []
}

/** Undefined unless it is whole: half of the rules would mislead. */
async function output(host: Host, argv: string[]): Promise<string | undefined> {
  const outcome = await host.query(argv, { timeout: LIST_SECONDS }).catch(() => undefined)
  return outcome?.rc === 0 && !outcome.stdout.endsWith('were dropped]') ? outcome.stdout : undefined
}
