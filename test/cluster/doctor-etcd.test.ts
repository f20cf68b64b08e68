// doctor on three members that lose their data one after another.
import t from 'tap'
import { ensureLab, on, spoilLab, until } from '../lab/lab.ts'
import { doctor, ETCDCTL } from './doctoring.ts'

const MEMBER = '/var/lib/etcd/member'
const ENDPOINTS = [11, 12, 13].map((end) => `https://10.213.0.${end}:2379`).join()

/** As a power cut would: the process has no last word. */
const damage = (host, script) => on(host, `p=$(pidof etcd); kill -STOP $p; ${script}; kill -KILL $p`)

async function findingOn(t, host, message) {
  let seen
  const find = () =>
    seen.findings.find((each) => each.check === 'etcd-data' && each.host === host && message.test(each.message))
  const look = async () => (seen = await doctor('--only', 'etcd-data,etcd-members')) && find()
  await until(look, 60).finally(() => t.comment(JSON.stringify(seen.findings, null, 1)))
  return find()
}

await ensureLab('ha')
spoilLab()

t.test('the first member is wiped', async (t) => {
  // A new leader would know nothing of how far it had come, and would quietly send it all the data again.
  const id = await on('cp1', `${ETCDCTL} member list | awk -F', ' '$3 == "cp3" { print $1 }'`)
  await on('cp1', `${ETCDCTL} --endpoints ${ENDPOINTS} move-leader ${id}`)
  await damage('cp1', `rm -r ${MEMBER}`)
  t.match((await findingOn(t, 'cp1', /has lost its data/)).fix, /run replace-etcd-member .*--limit cp1$/)
})

t.test("a second one's log is damaged", async (t) => {
  await damage(
    'cp2',
    `for f in ${MEMBER}/wal/*.wal; do dd if=/dev/urandom of=$f bs=4k seek=20 count=2 conv=notrunc; done`,
  )
  t.match((await findingOn(t, 'cp2', /log is damaged/)).fix, /run recover-etcd-quorum -i \S+$/)
})

t.test("the last one's database is damaged", async (t) => {
  await damage('cp3', `dd if=/dev/zero of=${MEMBER}/snap/db bs=8k count=1 conv=notrunc`)
  t.match(await findingOn(t, 'cp3', /database is damaged/), { fix: undefined, advice: /lists no backup/ })
})
