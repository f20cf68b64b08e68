import type { Host } from '#agent/api/host.ts'
import { parseFlags } from '#agent/formats/flags.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { showUnit } from '#agent/os/systemd.ts'

const GATE = 'KubeletCgroupDriverFromCRI'
/** The minor versions in which the CRI got the call, and in which kubelet began to make it by default. */
const [CALL_EXISTS, CALL_IS_DEFAULT] = [28, 31]

/** The runtime's cgroup driver. Undefined where it is not known, or where kubelet takes it over from the runtime. */
export async function runtimeDriver(host: Host, engine: string): Promise<string | undefined> {
  if (engine === 'docker') return (await host.query(['docker', 'info', '-f', '{{.CgroupDriver}}'])).stdout.trim()
  const { driver, tells } = await (engine === 'crio' ? ofCrio(host) : ofContainerd(host))
  return driver && tells && (await kubeletAsks(host)) ? undefined : driver
}

async function ofContainerd(host: Host) {
  const { stdout } = await host.query(['containerd', 'config', 'dump'])
  const version = Number(/^version = (\d+)/m.exec(stdout)?.[1])
  const name = /default_runtime_name = ["'](.+)["']/.exec(stdout)?.[1] ?? 'runc'
  const options = stdout.split(/^\s*\[/m).find((table) => table.includes(`.runtimes.${name}.options]`)) ?? ''
  const isSystemd = options.includes('SystemdCgroup = true') || stdout.includes('systemd_cgroup = true')
  // The file's version 3 came with containerd 2.
  return { driver: version >= 2 ? (isSystemd ? 'systemd' : 'cgroupfs') : undefined, tells: version >= 3 }
}

async function ofCrio(host: Host) {
  const [config, minor, { MainPID }] = await Promise.all([
    host.query(['crio', 'config']),
    minorOf(host, 'crio'),
    showUnit(host, 'crio.service'),
  ])
  const flags = parseFlags(host.files.readText(`/proc/${MainPID}/cmdline`)?.split('\0') ?? [])
  const set = flags['cgroup-manager'] ?? /^\s*cgroup_manager = "(\w+)"/m.exec(config.stdout)?.[1]
  return { driver: set ?? (config.rc === 0 ? 'systemd' : undefined), tells: !(minor < CALL_EXISTS) }
}

/** Also true if kubelet's version is not known, so that no mismatch is made up. */
async function kubeletAsks(host: Host): Promise<boolean> {
  const { flags, config } = readKubelet(host)
  const flag = new RegExp(`${GATE}=(\\w+)`).exec(flags['feature-gates'] ?? '')?.[1]
  const gate = flag ? flag === 'true' : (config as { featureGates?: Record<string, boolean> }).featureGates?.[GATE]
  return gate ?? !((await minorOf(host, 'kubelet')) < CALL_IS_DEFAULT)
}

async function minorOf(host: Host, program: string): Promise<number> {
  return Number(/1\.(\d+)\./.exec((await host.query([program, '--version'])).stdout)?.[1])
}
