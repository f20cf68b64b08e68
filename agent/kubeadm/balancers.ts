// The balancers and VIPs on a host that stand before the API servers.
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { compileGlob } from '#lib/glob.ts'
import type { Balancer, Vip } from '#protocol/topology.ts'
import type { Files, HasFiles } from '../api/host.ts'
import { parseAddress, splitHostPort } from '../formats/address.ts'
import {
  haproxyPools,
  includesIn,
  keepalivedAddresses,
  keepalivedTracks,
  nginxPools,
  type Pool,
} from '../formats/balancer-config.ts'
import { flagList, parseFlags } from '../formats/flags.ts'
import { commandOf, flagsOf, hostPathOf, readStaticPods, type StaticPod } from './static-pods.ts'
import { isInUse, serviceCommand } from './units.ts'

type Instance = Pick<Balancer, 'runs' | 'name' | 'sources'> & { config: string }

/** The option that names a program's settings, and where they are without it: in its package, then in its image. */
const CONFIGS = {
  nginx: ['-c', '/etc/nginx/nginx.conf'],
  haproxy: ['-f', '/etc/haproxy/haproxy.cfg', '/usr/local/etc/haproxy/haproxy.cfg'],
  keepalived: ['-f', '/etc/keepalived/keepalived.conf', '/usr/local/etc/keepalived/keepalived.conf'],
}

/** One that leads to the API servers is told by their port, or by listening where a kubeconfig looks for them. */
export function findBalancers(host: HasFiles, endpointPorts: string[] = []): Balancer[] {
  const pods = readStaticPods(host)
  const apiServer = pods.find(({ name }) => name === 'kube-apiserver')
  const apiPorts = ['6443', apiServer && flagsOf(apiServer)['secure-port']]
  const hasPort = (places: string[], ports: unknown[]) =>
    places.some((each) => ports.includes(splitHostPort(each).port))
  const isOfApi = ({ listens, backends }: Pool) => hasPort(backends, apiPorts) || hasPort(listens, endpointPorts)
  const configured = (program: 'nginx' | 'haproxy', poolsIn: (config: string) => Pool[]) =>
    findInstances(host, pods, program).flatMap(({ config, ...instance }) =>
      poolsIn(config)
        .filter(isOfApi)
        .map((pool): Balancer => ({ program, ...instance, ...pool })),
    )
  const lvscares = running('lvscare', pods).map((pod): Balancer => {
    const values = (flag: string) =>
      flagList(commandOf(pod.pod)).flatMap(([name, value]) => (name === flag ? value.split(',') : []))
    return { program: 'lvscare', ...asProgram(pod), listens: values('vs'), backends: values('rs') }
  })
  return [...configured('nginx', nginxPools), ...configured('haproxy', haproxyPools), ...lvscares]
}

export function findVips(host: HasFiles): Vip[] {
  const pods = readStaticPods(host)
  const keepaliveds = findInstances(host, pods, 'keepalived').flatMap(({ config, ...instance }) => {
    const yields = instance.runs === 'static-pod' || keepalivedTracks(config)
    return keepalivedAddresses(config).map((address): Vip => ({ program: 'keepalived', ...instance, address, yields }))
  })
  const kubeVips = running('kube-vip', pods).flatMap((pod) => {
    const setting = pod.pod.spec.containers[0]!.env?.find(({ name }) => /^(?:vip_)?address$/.test(name))?.value ?? ''
    const addresses = String(setting).match(/[^\s,]+/g) ?? []
    return addresses.map((text): Vip => {
      return { program: 'kube-vip', ...asProgram(pod), address: parseAddress(text)?.text ?? text, yields: true }
    })
  })
  return [...keepaliveds, ...kubeVips]
}

function findInstances({ files }: HasFiles, all: StaticPod[], program: keyof typeof CONFIGS): Instance[] {
  const [option, ...usual] = CONFIGS[program]
  const read = (argv: string[], hostPath: (path: string) => string) => {
    // keepalived's option has a long form too.
    const named = [...argv.filter((_, index) => argv[index - 1] === option), parseFlags(argv)['use-file'] ?? ''].filter(
      isAbsolute,
    )
    const sources = configFiles(files, named.length > 0 ? named : usual, hostPath)
    return { sources, config: sources.map((path) => files.readText(path)).join('\n') }
  }
  const pods = running(program, all).map((pod) => {
    return { ...asProgram(pod), ...read(commandOf(pod.pod), (path) => hostPathOf(pod, path)) }
  })
  // Settings that no pod and no unit owns still count: the program may be started in a way that is not known here.
  const { argv } = serviceCommand(files, program)
  const isUnit = isInUse(files, program) || (pods.length === 0 && argv.length === 0)
  return [...pods, ...(isUnit ? [{ runs: 'unit' as const, name: program, ...read(argv, String) }] : [])]
}

/** The files at these paths, a folder's `.cfg` files, and all that they include. */
function configFiles(files: Files, patterns: string[], hostPath: (path: string) => string): string[] {
  const found = new Set<string>()
  const visit = (given: string) => {
    const pattern = files.stat(hostPath(given))?.type === 'directory' ? join(given, '*.cfg') : given
    const names = files.list(hostPath(dirname(pattern))).filter((name) => compileGlob(basename(pattern)).test(name))
    for (const path of [pattern, ...names.map((name) => join(dirname(pattern), name))].map(hostPath)) {
      if (files.stat(path)?.type !== 'file' || found.has(files.realpath(path))) continue
      found.add(files.realpath(path))
      for (const include of includesIn(files.readText(path)!)) visit(resolve(dirname(patterns[0]!), include))
    }
  }
  patterns.forEach(visit)
  return [...found]
}

function running(program: string, pods: StaticPod[]): StaticPod[] {
  return pods.filter(({ name, pod }) => `${name} ${basename(pod.spec.containers[0]!.image ?? '')}`.includes(program))
}

function asProgram({ name, path }: StaticPod): Omit<Instance, 'config'> {
  return { runs: 'static-pod', name, sources: [path] }
}
