// Finds the program that gives an interface its addresses, and that program's files.
import { basename, dirname, resolve } from 'node:path'
import type { Files } from '#agent/api/host.ts'
import type { Host } from '#agent/api/plan.ts'
import { addressOfField } from '#agent/formats/network-edit.ts'
import { ifupdownFields, keyfileFields, netplanFields, networkdFields } from '#agent/formats/network-fields.ts'
import type { Field } from '#agent/formats/network-fields.ts'
import { layeredFiles } from '#agent/kubeadm/boot-config.ts'
import { expandGlob } from '#agent/os/glob.ts'
import { shellQuote } from '#lib/data.ts'
import { messageOf, refuse } from '#lib/errors.ts'

export interface NetworkManager {
  name: 'netplan' | 'NetworkManager' | 'systemd-networkd' | 'ifupdown'
  /** Those that have settings of the interface. */
  files: { path: string; text: string; fields: Field[] }[]
  /** Lines of shell that put the files in force, and leave the link up. ifupdown has no such command. */
  reload: string[]
  /** Those that set the interface up afresh, once the manager has given up on it. */
  revive: string[]
}

type Commands = Pick<NetworkManager, 'reload' | 'revive'>

const BY_HAND = 'Set the address by hand, and run change-node-ip without set_address.'

/** The one whose files give the interface one of these addresses. */
export async function findNetworkManager(host: Host, name: string, addresses: string[]): Promise<NetworkManager> {
  const [keyfile, networkFile] = await Promise.all([activeKeyfile(host, name), activeNetworkFile(host, name)])
  const managers = [
    ...(keyfile ? [networkManager(host.files, name, keyfile)] : []),
    ...(networkFile ? [networkd(host.files, name, networkFile)] : []),
    ifupdown(host.files, name),
  ]
  const [manager, rival] = managers.filter((each) => addresses.some((address) => gives(each, address)))
  if (manager && rival)
    refuse(
      `Both ${manager.name} and ${rival.name} give ${name} its address`,
      'Remove it from the files of one of them.',
    )
  if (!manager) refuseUnmanaged(managers, name, addresses[0]!)
  const own = manager.files.find(({ path, fields }) => !path.startsWith('/etc/') && hasAddress(fields, addresses))
  if (own) refuse(`${name} has its address from ${own.path}, which a program or a package writes`, BY_HAND)
  return manager
}

export function gives({ files }: NetworkManager, address: string): boolean {
  return files.some(({ fields }) => hasAddress(fields, [address]))
}

export function refuseDhcp(address: string, source: string): never {
  refuse(
    `${address} comes from DHCP (${source}), so the DHCP server decides it, and would hand the old one out again`,
    "Change the host's reservation on that server, and then run change-node-ip without set_address. Or give the host a static address first.",
  )
}

function hasAddress(fields: Field[], addresses: string[]): boolean {
  return fields.some((field) => field.role === 'address' && addresses.includes(addressOfField(field)))
}

function refuseUnmanaged(managers: NetworkManager[], name: string, address: string): never {
  const files = managers.flatMap((manager) => manager.files)
  const dhcp = files.find(({ fields }) => fields.some(({ role }) => role === 'dhcp'))
  if (dhcp) refuseDhcp(address, `${dhcp.path} says so`)
  const read = files.length > 0 ? `. nodemend has read ${files.map(({ path }) => path).join(', ')}` : ''
  refuse(
    `No file of netplan, NetworkManager, systemd-networkd or ifupdown gives ${name} the address ${address}${read}`,
    BY_HAND,
  )
}

/** A device that was set up behind NetworkManager's back has a profile too, which lasts until the next boot. */
async function activeKeyfile(host: Host, name: string): Promise<string | undefined> {
  const { stdout } = await host.query([
    'nmcli',
    '-t',
    '-e',
    'no',
    '-f',
    'DEVICE,FILENAME',
    'connection',
    'show',
    '--active',
  ])
  const path = stdout
    .split('\n')
    .find((line) => line.startsWith(`${name}:`))
    ?.slice(name.length + 1)
  return path?.startsWith('/etc/') || isFromNetplan(path) ? path : undefined
}

async function activeNetworkFile(host: Host, name: string): Promise<string | undefined> {
  // `networkctl status` would start the daemon on a host that does not use it.
  const [index] = (host.files.readText(`/sys/class/net/${name}/ifindex`) ?? '').split('\n')
  const state = host.files.readText(`/run/systemd/netif/links/${index}`) ?? ''
  const isActive = (await host.query(['systemctl', 'is-active', '--quiet', 'systemd-networkd'])).rc === 0
  return isActive ? /^NETWORK_FILE=(.+)/m.exec(state)?.[1] : undefined
}

function isFromNetplan(path: string | undefined): boolean {
  return /^\/run\/.*\/(?:10-)?netplan-[^/]+$/.test(path ?? '')
}

function networkManager(files: Files, name: string, path: string): NetworkManager {
  const commands = {
    reload: ['nmcli connection reload', `nmcli device reapply ${shellQuote(name)}`],
    revive: [`nmcli --wait 20 device connect ${shellQuote(name)}`],
  }
  if (isFromNetplan(path)) return netplan(files, path, commands)
  if (basename(path).startsWith('ifcfg-'))
    refuse(
      `NetworkManager keeps ${name} in ${path}, a format that nodemend does not edit`,
      'Convert it with `nmcli connection migrate`, and run again.',
    )
  return { name: 'NetworkManager', files: read(files, [path], keyfileFields), ...commands }
}

function networkd(files: Files, name: string, path: string): NetworkManager {
  // Before systemd 244, networkctl has neither command.
  const orRestart = (command: string) => [`networkctl ${command} || systemctl restart systemd-networkd`]
  const commands = { reload: orRestart('reload'), revive: orRestart(`reconfigure ${shellQuote(name)}`) }
  if (isFromNetplan(path)) return netplan(files, path, commands)
  const dropIns = layered(files, `systemd/network/${basename(path)}.d`, '.conf')
  return { name: 'systemd-networkd', files: read(files, [path, ...dropIns], networkdFields), ...commands }
}

/** netplan names each file that it generates after a definition, whose parts may be spread over several files. */
function netplan(files: Files, generated: string, { reload, revive }: Commands): NetworkManager {
  const id = basename(generated).replace(/^(?:10-)?netplan-|\.(?:network|nmconnection)$/g, '')
  const isThat = (other: string) => [other, encodeURIComponent(other)].includes(id)
  const fieldsIn = (text: string) =>
    [...netplanFields(text)].flatMap(([other, fields]) => (isThat(other) ? fields : []))
  const paths = layered(files, 'netplan', '.yaml')
  return { name: 'netplan', files: read(files, paths, fieldsIn), reload: ['netplan generate', ...reload], revive }
}

function ifupdown(files: Files, name: string): NetworkManager {
  const paths = new Set<string>()
  const visit = (path: string) => {
    if (files.stat(path)?.type !== 'file' || paths.has(files.realpath(path))) return
    paths.add(files.realpath(path))
    for (const [, folder, pattern] of files.readText(path)!.matchAll(/^[ \t]*source(-directory)?[ \t]+(\S+)/gm)) {
      const found = expandGlob(files, resolve(dirname(path), pattern!, folder ? '*' : ''))
      found.filter((each) => (folder ? /^[\w-]+$/ : /^[^.]/).test(basename(each))).forEach(visit)
    }
  }
  // The file often outlasts the program.
  if (['/sbin/ifup', '/usr/sbin/ifup'].some((path) => files.stat(path))) visit('/etc/network/interfaces')
  return {
    name: 'ifupdown',
    files: read(files, [...paths], (text) => ifupdownFields(text, name)),
    reload: [],
    revive: [],
  }
}

function layered(files: Files, folder: string, ending: string): string[] {
  return [...layeredFiles(files, ['/lib', '/usr/lib', '/run', '/etc'], folder, ending).values()]
}

function read(files: Files, paths: string[], fieldsIn: (text: string) => Field[]): NetworkManager['files'] {
  return paths.flatMap((path) => {
    const text = files.stat(path)?.type === 'file' ? files.readText(path)! : ''
    try {
      const fields = fieldsIn(text)
      return fields.length > 0 ? { path, text, fields } : []
    } catch (error) {
      refuse(`${path} cannot be read: ${messageOf(error)}`, 'Correct it by hand, then run again.')
    }
  })
}
