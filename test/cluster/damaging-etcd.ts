// doctor on three members that lose their data one after another.
import { on, until } from '../lab/lab.ts'
import { doctor } from './doctoring.ts'

const MEMBER = '/var/lib/etcd/member'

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

export async function tellsDamageApart(t) {
  await t.test('the first member is wiped', async (t) => {
    await damage('cp1', `rm -r ${MEMBER}`)
    t.match((await findingOn(t, 'cp1', /has lost its data/)).fix, /run replace-etcd-member .*--limit cp1$/)
  })

  await t.test("a second one's log is damaged", async (t) => {
    await damage(
      'cp2',
      `for f in ${MEMBER}/wal/*.wal; do dd if=/dev/urandom of=$f bs=4k seek=20 count=2 conv=notrunc; done`,
    )
    t.match((await findingOn(t, 'cp2', /log is damaged/)).fix, /run recover-etcd-quorum -i \S+$/)
  })

  await t.test("the last one's database is damaged", async (t) => {
    await damage('cp3', `dd if=/dev/zero of=${MEMBER}/snap/db bs=8k count=1 conv=notrunc`)
    t.match(await findingOn(t, 'cp3', /database is damaged/), { fix: undefined, advice: /lists no backup/ })
  })
}
