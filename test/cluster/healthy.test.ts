// doctor is silent on a healthy cluster of every kind, also as soon as that is back from a reboot.
import t from 'tap'
import { alarmsIn } from '../catalogue/judge.ts'
import { ensureLab, kubectl, until } from '../lab/lab.ts'
import { showDoctor } from './doctoring.ts'
import { reboot } from './moving.ts'

/** Three control planes on two cores can really be slow for a moment. Only that is asked about again. */
async function assertSilent(t, when: string) {
  let seen
  await until(
    async () => !alarmsIn((seen = await showDoctor(t)).findings).some((each) => each.endsWith(' is slow')),
    60,
  )
  t.same([alarmsIn(seen.findings), seen.summary.unverified], [[], []], when)
}

/** Every container of kube-system has started since then, and is ready. */
async function isBackSince(time: number): Promise<boolean> {
  const { items } = JSON.parse(await kubectl('--request-timeout=5s', '-n', 'kube-system', 'get', 'pods', '-o', 'json'))
  const containers = items.flatMap(({ status }) => status.containerStatuses)
  return containers.every(({ ready, state }) => ready && Date.parse(state.running.startedAt) >= time - 1000)
}

for (const kind of process.env.KINDS?.split(',') ?? ['single', 'ha', 'vip', 'spray']) {
  await t.test(kind, async (t) => {
    const hosts = Object.keys(await ensureLab(kind, { fresh: true }))
    await until(() => isBackSince(0))
    await assertSilent(t, 'a new cluster')
    const time = Date.now()
    await Promise.all(hosts.map(reboot))
    await until(() => isBackSince(time), 240)
    await assertSilent(t, 'after a reboot of every host')
  })
}
