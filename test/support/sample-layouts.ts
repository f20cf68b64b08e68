// The files that installers and packages leave, where they differ from plain kubeadm's. Nothing runs.
import { dump } from 'js-yaml'
import { sampleCluster, type SampleOptions } from './sample-cluster.ts'
import { issue, type Profile } from './sample-pki.ts'

/** As `writeTree` takes them. */
export type Tree = Record<string, string | { link: string }>

export const PLANES = { cp1: '192.0.2.11', cp2: '192.0.2.12', cp3: '192.0.2.13' }
export const ETCD_HOSTS = { e1: '192.0.2.31', e2: '192.0.2.32', e3: '192.0.2.33' }
export const VIP = '192.0.2.100'
export const MANIFESTS = '/etc/kubernetes/manifests'
export const ETCD_SSL = '/etc/ssl/etcd/ssl'
const API_SERVERS = Object.values(PLANES).map((address) => `${address}:6443`)

const lines = (...each: string[]) => `${each.join('\n')}\n`
const mapHosts = <T>(hosts: Record<string, T>, make: (each: T, name: string) => Tree): Record<string, Tree> =>
  Object.fromEntries(Object.entries(hosts).map(([name, each]) => [name, make(each, name)]))

export function enabled(service: string, folder = '/lib/systemd/system'): Tree {
  return {
    [`/etc/systemd/system/multi-user.target.wants/${service}.service`]: { link: `${folder}/${service}.service` },
  }
}

/** `mounts` has the host's path for each in the container. */
export function staticPod(name: string, container: object, mounts: Record<string, string> = {}): string {
  const volumeMounts = Object.keys(mounts).map((mountPath, index) => ({ mountPath, name: `v${index}` }))
  const volumes = Object.values(mounts).map((path, index) => ({ name: `v${index}`, hostPath: { path } }))
  const spec = { hostNetwork: true, containers: [{ name, ...container, volumeMounts }], volumes }
  return dump({ apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'kube-system' }, spec })
}

export function haproxyConfig(bind: string, backends = API_SERVERS): string {
  return `global
    log 127.0.0.1 local0
defaults
    mode http
    timeout server 15m
frontend healthz
  bind *:8081
  monitor-uri /healthz
frontend kube_api_frontend
  bind ${bind}
  mode tcp
  default_backend kube_api_backend
backend kube_api_backend
  mode tcp
  default-server inter 15s rise 2 fall 2
${lines(...backends.map((each, index) => `  server cp${index + 1} ${each} check check-ssl verify none`))}`
}

export const KEEPALIVED_CONFIG = `! The API
vrrp_script check_apiserver {
  script "/etc/keepalived/check_apiserver.sh"
}
vrrp_instance VI_1 {
  interface eth0
  authentication {
    auth_pass canary
  }
  virtual_ipaddress {
    ${VIP}/24 dev eth0
  }
  track_script {
    check_apiserver
  }
}
`

const NGINX_CONFIG = `events {
  use epoll;
}
stream {
  upstream kube_apiserver {
    least_conn;
${API_SERVERS.map((each) => `    server ${each};`).join('\n')}
    }
  server {
    listen        127.0.0.1:6443;
    proxy_pass    kube_apiserver;
  }
}
http {
  server {
    listen 8081;
    location /healthz {
      return 200;
    }
  }
}
`

/** haproxy and keepalived from Debian's packages. */
export const BALANCER_UNITS: Tree = {
  '/lib/systemd/system/haproxy.service': lines(
    '[Service]',
    'EnvironmentFile=-/etc/default/haproxy',
    'Environment="CONFIG=/etc/haproxy/haproxy.cfg" "PIDFILE=/run/haproxy.pid" "EXTRAOPTS=-S /run/haproxy-master.sock"',
    'ExecStart=/usr/sbin/haproxy -Ws -f $CONFIG -p $PIDFILE $EXTRAOPTS',
  ),
  '/lib/systemd/system/keepalived.service': '[Service]\nExecStart=/usr/sbin/keepalived --dont-fork $DAEMON_ARGS\n',
  '/etc/haproxy/haproxy.cfg': haproxyConfig('*:8443'),
  '/etc/keepalived/keepalived.conf': KEEPALIVED_CONFIG,
  ...enabled('haproxy'),
  ...enabled('keepalived'),
}

/** Stacked etcd behind a VIP. The balancers are on the control planes, or on the host `lb`. */
export function behindVip({ apart = false } = {}): Record<string, Tree> {
  const nodes = sampleCluster({ controlPlanes: PLANES, endpoint: `${VIP}:8443` })
  if (apart) return { ...nodes, lb: { '/etc/hostname': 'lb\n', ...BALANCER_UNITS } }
  return mapHosts(nodes, (files, name) => ({ ...files, ...(name in PLANES && BALANCER_UNITS) }))
}

interface UnitOptions {
  /** The hosts of the members; by default the control planes. */
  members?: Record<string, string>
  /** For the members' certificates. */
  profile?: Partial<Profile>
}

export function kubespray(options: UnitOptions = {}): Record<string, Tree> {
  return mapHosts(withEtcdUnits(options, 'localhost:6443'), (files, name) => {
    const { '/var/lib/kubelet/config.yaml': config } = files
    if (!config) return files
    const address = PLANES[name] ?? '192.0.2.21'
    const own = {
      '/etc/systemd/system/kubelet.service': lines(
        '[Service]',
        'EnvironmentFile=-/etc/kubernetes/kubelet.env',
        'ExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBELET_ADDRESS \\\n\t\t$KUBELET_HOSTNAME \\\n\t\t$KUBELET_ARGS \\\n\t\t$KUBELET_CLOUDPROVIDER',
      ),
      '/etc/kubernetes/kubelet.env': lines(
        `KUBELET_ADDRESS="--node-ip=${address}"`,
        `KUBELET_HOSTNAME="--hostname-override=${name}"`,
        'KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \\\n--kubeconfig=/etc/kubernetes/kubelet.conf \\\n "',
        'KUBELET_CLOUDPROVIDER=""',
      ),
      '/etc/kubernetes/kubelet-config.yaml': config,
    }
    const proxy = {
      '/etc/nginx/nginx.conf': NGINX_CONFIG,
      [`${MANIFESTS}/nginx-proxy.yml`]: staticPod(
        'nginx-proxy',
        { image: 'nginx:1.28' },
        { '/etc/nginx': '/etc/nginx' },
      ),
    }
    const moved = Object.entries(files)
      .filter(([path]) => !path.endsWith('/10-kubeadm.conf'))
      .map(([path, text]) => [
        path.replace('/kubernetes/pki/', '/kubernetes/ssl/'),
        path.startsWith(MANIFESTS) ? String(text).replaceAll('/kubernetes/pki', '/kubernetes/ssl') : text,
      ])
    const link = { '/etc/kubernetes/pki': { link: '/etc/kubernetes/ssl' } }
    return { ...Object.fromEntries(moved), ...link, ...own, ...(!(name in PLANES) && proxy) }
  })
}

/** With its own balancer: the endpoint's name is loopback everywhere, and each worker has an haproxy. */
export function kubeKey(version: 3 | 4): Record<string, Tree> {
  const haproxy = {
    '/etc/kubekey/haproxy/haproxy.cfg': haproxyConfig('127.0.0.1:6443'),
    [`${MANIFESTS}/haproxy.yaml`]: staticPod(
      'haproxy',
      { image: 'library/haproxy:2.9.6-alpine' },
      { '/usr/local/etc/haproxy/': '/etc/kubekey/haproxy' },
    ),
  }
  const block = version === 3 ? 'hosts' : 'kubernetes control_plane_endpoint'
  const entry = lines(`# kubekey ${block} BEGIN`, '127.0.0.1 lb.kubesphere.local', `# kubekey ${block} END`)
  return mapHosts(withEtcdUnits({}, 'lb.kubesphere.local:6443', version === 4), (files, name) => ({
    ...files,
    '/etc/hosts': String(files['/etc/hosts']) + entry,
    ...(name in PLANES
      ? {
          '/etc/systemd/system/backup-etcd.service':
            '[Service]\nExecStart=/usr/local/bin/kube-scripts/backup_etcd.sh\n',
        }
      : haproxy),
  }))
}

/** A control plane takes the endpoint's name for itself, and a worker for an address that IPVS serves. */
export function sealos(): Record<string, Tree> {
  const args = [
    'care',
    '--vs',
    '10.103.97.2:6443',
    '--health-path',
    '/healthz',
    ...API_SERVERS.flatMap((each) => ['--rs', each]),
  ]
  const lvscare = staticPod('kube-sealos-lvscare', {
    image: 'labring/lvscare:v5.0.1',
    command: ['/usr/bin/lvscare'],
    args,
  })
  return mapHosts(
    sampleCluster({ controlPlanes: PLANES, endpoint: 'apiserver.cluster.local:6443' }),
    (files, name) => ({
      ...files,
      '/var/lib/sealos/data/default/': '',
      '/etc/hosts': `${files['/etc/hosts']}${PLANES[name] ?? '10.103.97.2'} apiserver.cluster.local\n`,
      ...(!(name in PLANES) && { [`${MANIFESTS}/kube-sealos-lvscare.yaml`]: lvscare }),
    }),
  )
}

/** As kubeadm's guide has it: each member is a static pod of a kubelet that belongs to no cluster. */
export function externalEtcd(): Record<string, Tree> {
  const hosts = sampleCluster({ controlPlanes: { ...PLANES, ...ETCD_HOSTS }, endpoint: 'api.example:6443' })
  const only = (files: Tree, pattern: RegExp) => Object.entries(files).filter(([path]) => pattern.test(path))
  const dropIns = '/etc/systemd/system/kubelet.service.d'
  return mapHosts(hosts, (files, name) => {
    if (name in PLANES) return usingEtcd(files, ETCD_HOSTS, /pki\/etcd\/(?!ca\.crt)/)
    if (!(name in ETCD_HOSTS)) return files
    return {
      ...Object.fromEntries(only(files, /etcd(?!\/ca\.key)|^\/etc\/host|10-kubeadm/)),
      // The guide makes every certificate on the first member.
      ...(name === 'e1' && Object.fromEntries(only(files, /etcd\/ca\.key/))),
      [`${dropIns}/kubelet.conf`]: `apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nstaticPodPath: ${MANIFESTS}\n`,
      [`${dropIns}/20-etcd-service-manager.conf`]: `[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --config=${dropIns}/kubelet.conf\n`,
    }
  })
}

/** The unit that kubespray and KubeKey both write. KubeKey 4 has one pair, `server`, for all members. */
function withEtcdUnits(
  { members = PLANES, profile }: UnitOptions,
  endpoint: SampleOptions['endpoint'],
  isShared = false,
) {
  const ca = issue({ name: 'etcd-ca' })
  const sans = ['localhost', '127.0.0.1', ...Object.entries(members).flat()]
  const caPath = `${ETCD_SSL}/${isShared ? 'ca.crt' : 'ca.pem'}`
  const pair = (name: string, more?: Partial<Profile>) => {
    const { cert, key } = issue({ name: `etcd-${name}`, usages: ['server', 'client'], sans, ...more }, ca)
    const paths = (isShared ? ['.crt', '.key'] : ['.pem', '-key.pem']).map((ending) => `${ETCD_SSL}/${name}${ending}`)
    return { paths, files: { [caPath]: ca.cert, [paths[0]!]: cert, [paths[1]!]: key } }
  }
  const hosts: Record<string, Tree> = mapHosts(sampleCluster({ controlPlanes: PLANES, endpoint }), (files, name) => {
    if (!(name in PLANES)) return files
    const client = pair(isShared ? 'client' : `node-${name}`)
    const flags = { cafile: caPath, certfile: client.paths[0]!, keyfile: client.paths[1]! }
    return { ...usingEtcd(files, members, /pki\/(?:etcd\/|apiserver-etcd)/, flags), ...client.files }
  })
  const peers = Object.values(members).map((address, index) => `etcd${index + 1}=https://${address}:2380`)
  Object.entries(members).forEach(([name, address], index) => {
    const { paths, files } = pair(isShared ? 'server' : `member-${name}`, profile)
    const tls = ['', 'PEER_'].flatMap((side) => [
      `ETCD_${side}TRUSTED_CA_FILE=${caPath}`,
      `ETCD_${side}CERT_FILE=${paths[0]}`,
      `ETCD_${side}KEY_FILE=${paths[1]}`,
    ])
    hosts[name] = {
      '/etc/hostname': `${name}\n`,
      ...hosts[name],
      ...files,
      ...enabled('etcd', '/etc/systemd/system'),
      '/etc/systemd/system/etcd.service':
        '[Service]\nType=notify\nEnvironmentFile=/etc/etcd.env\nExecStart=/usr/local/bin/etcd\n',
      '/etc/etcd.env': lines(
        'ETCD_DATA_DIR=/var/lib/etcd',
        `ETCD_ADVERTISE_CLIENT_URLS=https://${address}:2379`,
        `ETCD_INITIAL_ADVERTISE_PEER_URLS=https://${address}:2380`,
        `ETCD_LISTEN_CLIENT_URLS=https://${address}:2379,https://127.0.0.1:2379`,
        `ETCD_LISTEN_PEER_URLS=https://${address}:2380`,
        `ETCD_NAME=etcd${index + 1}`,
        `ETCD_INITIAL_CLUSTER=${peers.join(',')}`,
        ...tls,
        `ETCDCTL_CACERT=${caPath}`,
      ),
    }
  })
  // Only the first member has the CA's key.
  hosts[Object.keys(members)[0]!]![caPath.replace('.crt', '.key').replace('.pem', '-key.pem')] = ca.key
  return hosts
}

/** A control plane without its own member, and without the files that `gone` matches. */
function usingEtcd(
  files: Tree,
  members: Record<string, string>,
  gone: RegExp,
  given: Record<string, string> = {},
): Tree {
  const servers = Object.values(members).map((address) => `https://${address}:2379`)
  const flags: Record<string, string> = { servers: servers.join(','), ...given }
  const path = `${MANIFESTS}/kube-apiserver.yaml`
  let manifest = String(files[path]).replace(/(?<=--etcd-(\w+)=).*/g, (old, name: string) => flags[name] ?? old)
  if (given.cafile) {
    manifest = manifest
      .replace('  hostNetwork:', `    - mountPath: ${ETCD_SSL}\n      name: etcd-certs-0\n$&`)
      .replace('status:', `  - hostPath:\n      path: ${ETCD_SSL}\n    name: etcd-certs-0\n$&`)
  }
  const kept = Object.entries(files).filter(([each]) => !gone.test(each) && each !== `${MANIFESTS}/etcd.yaml`)
  return { ...Object.fromEntries(kept), [path]: manifest }
}
