import type { Host } from '#agent/api/host.ts'
import { parseFlags } from '#agent/formats/flags.ts'
import { asksRuntimeForDriver } from '#agent/kubeadm/kubelet-driver.ts'
import { showUnit } from '#agent/os/systemd.ts'

/** The minor version in which the CRI got the call that tells the driver. */
const CALL_EXISTS = 28

/** The runtime's cgroup driver. Undefined where it is not known, or where kubelet takes it over from the runtime. */
export async function runtimeDriver(host: Host, engine: string): Promise<string | undefined> {
  if (engine === 'docker') return (await host.query(['docker', 'info', '-f', '{{.CgroupDriver}}'])).stdout.trim()
  const { driver, tells } = await (engine === 'crio' ? ofCrio(host) : ofContainerd(host))
  return driver && tells && (await asksRuntimeForDriver(host)) ? undefined : driver
}

async function ofContainerd(host: Host) {
  const { stdout } = await host.query(['containerd', 'config', 'dump'])
  const version = Number(/^version = (\d+)/m.exec(stdout)?.[1])
  const name = /default_runtime_name = ["'](.+)["']/.exec(stdout)?.[1] ?? 'runc'
  const options = stdout.split(/^\s*\[/m).find((table) => table.includes(`.runtimes.${name}.options]`)) ?? ''
  const isSystemd = /SystemdCgroup = true/i.test(options) || stdout.includes('systemd_cgroup = true')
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

async function minorOf(host: Host, program: string): Promise<number> {
  return Number(/1\.(\d+)\./.exec((await host.query([program, '--version'])).stdout)?.[1])
}
