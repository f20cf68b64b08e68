// Three control planes whose CAs have expired. No etcd member trusts another any more, and cp1 alone has etcd's key.
import t from 'tap'
import { ensureLab, on, spoilLab, tryOn } from '../lab/lab.ts'
import { assertRenewed, expireCas, PKI, restartAll, systemPods } from './expired-cas.ts'
import { moveHosts, repair } from './moving.ts'

const CAS = [`${PKI}/ca.crt`, `${PKI}/front-proxy-ca.crt`, '/etc/ssl/etcd/ssl/ca.pem']

const hosts = Object.keys(await ensureLab('spray'))
spoilLab()
await moveHosts({})
const pods = await systemPods()
await expireCas(hosts, CAS)
await restartAll(hosts)
t.not((await tryOn('cp1', 'kubectl --request-timeout=3s get nodes')).status, 0, 'the cluster is dead')

await repair(t, 'renew-ca')
await assertRenewed(t, hosts, CAS, pods)
t.equal(await on('cp2', 'ls /etc/ssl/etcd/ssl/ca*'), '/etc/ssl/etcd/ssl/ca.pem', 'the key has stayed on cp1')
t.equal(await on('cp2', 'stat -c %U:%a /etc/ssl/etcd/ssl/ca.pem'), 'etcd:640')
