// Many collectors start from the same files, units, containers and objects. Within one reading each is asked for once.
import type { Host } from '#agent/api/host.ts'
import { snapshotOf } from '#agent/os/snapshot.ts'

const SETTINGS = /^\/etc\/|\/systemd\/system\b|^\/var\/lib\/kubelet(?:\/[^/]+)?$/

/** Probes of health are not among them, since those are timed and tried again. */
export function askingOnce(host: Host): Host {
  const answers = new Map<string, Promise<unknown>>()
  const shared = <T>(question: unknown[], ask: () => Promise<T>) => {
    const key = JSON.stringify(question)
    if (!answers.has(key)) answers.set(key, ask())
    return (answers.get(key) as Promise<T>).then((answer) => structuredClone(answer))
  }
  const sharing = <Client extends object>(name: string, client: Client, methods: (keyof Client)[]) =>
    new Proxy(client, {
      get(_, method) {
        const call = Reflect.get(client, method) as (...args: unknown[]) => Promise<unknown>
        if (!methods.includes(method as keyof Client)) return call
        return (...args: unknown[]) => shared([name, method, args], () => call(...args))
      },
    })
  return {
    ...host,
    files: snapshotOf(host.files, (path) => SETTINGS.test(path)),
    query: (argv, options) =>
      argv[0] === 'systemctl' ? shared(argv, () => host.query(argv, options)) : host.query(argv, options),
    api: (kubeconfig) => sharing(`api ${kubeconfig}`, host.api(kubeconfig), ['get']),
    etcd: () => sharing('etcd', host.etcd(), ['status', 'alarms']),
    containers: () => sharing('runtime', host.containers(), ['sandboxes', 'containers']),
  }
}
