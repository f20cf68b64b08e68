import type { HostTopology, Role } from '#protocol/topology.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { findApiBalancers, ownAddresses, readEndpoints, routeTo } from './api-route.ts'
import { findVips } from './balancers.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { findInstallers, readCloudProvider } from './installer.ts'
import { criSocket, hasJoined, nodeName, readKubelet, runtimeService } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { isControlPlane } from './static-pods.ts'

/** A member is an etcd host whatever else it runs. */
export function readRoles(host: HasFiles): Role[] {
  const isPlane = isControlPlane(host)
  const roles: Record<Role, unknown> = {
    'control-plane': isPlane,
    etcd: findEtcd(host),
    worker: !isPlane && hasJoined(host),
    balancer: findApiBalancers(host).length > 0,
  }
  return (Object.keys(roles) as Role[]).filter((role) => roles[role])
}

/** It needs no API and no etcd. */
export async function discover(host: Host): Promise<HostTopology> {
  const [roles, etcd, socket] = [readRoles(host), findEtcd(host), criSocket(host)]
  const { configFiles, manifestsDir, rootDir } = readKubelet(host)
  const hasKubelet = roles.includes('control-plane') || roles.includes('worker') || etcd?.runs === 'static-pod'
  const routes = readEndpoints(host).map(async ({ endpoint, place }) => ({ ...(await routeTo(host, endpoint)), place }))
  return {
    name: nodeName(host),
    roles,
    addresses: ownAddresses(host),
    etcd: etcd && {
      runs: etcd.runs,
      name: etcd.flags.name,
      peerUrls: etcd.peerUrls,
      dataDir: etcd.dataDir,
      sources: etcd.sources,
    },
    etcdServers: apiServersEtcd(host.files)?.urls,
    routes: await Promise.all(routes),
    balancers: findApiBalancers(host),
    vips: findVips(host),
    installers: findInstallers(host),
    cloudProvider: readCloudProvider(host),
    kubelet: hasKubelet
      ? { configFiles: configFiles.filter((path) => host.files.stat(path)), staticPodPath: manifestsDir, rootDir }
      : undefined,
    runtime: hasKubelet ? { name: runtimeService(socket, host.files), socket } : undefined,
  }
}
