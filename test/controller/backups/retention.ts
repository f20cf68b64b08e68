import { readdirSync, truncateSync } from 'node:fs'
import { basename } from 'node:path'
import t from 'tap'
import { listBackups } from '#controller/backups/list.ts'
import { removeOldBackups } from '#controller/backups/retention.ts'
import { scratch } from '../../support/tree.ts'
import { ageKey, writeBackup } from './support.ts'

const listed = (dir, path) => listBackups(dir).find((backup) => backup.path === path)

t.test("retention keeps good backups, and touches only this cluster's", async (t) => {
  const dir = scratch(t, { 'etcd-mine.tar': '', 'notes.txt': '' })
  const { recipient } = await ageKey(t)
  const own = await Promise.all([0, 1, 2, 3, 4].map((daysAgo) => writeBackup(dir, { daysAgo, recipient })))
  const foreign = await writeBackup(dir, { daysAgo: 9, cluster: 'bbbbbbbb' })
  t.same(await removeOldBackups(listed(dir, own[0]), 5), { removed: [], damaged: [] })
  truncateSync(own[1], 1000)
  t.same(await removeOldBackups(listed(dir, own[0]), 3), { removed: [own[4]], damaged: [own[1]] })
  await removeOldBackups(listed(dir, own[0]), 1)
  t.same(readdirSync(dir).sort(), [basename(own[0]), basename(foreign), 'etcd-mine.tar', 'notes.txt'])
})

t.test('after the clock has gone back, the new backup stays', async (t) => {
  const dir = scratch(t)
  const [later, made, older] = await Promise.all([-1, 0, 1].map((daysAgo) => writeBackup(dir, { daysAgo })))
  t.same((await removeOldBackups(listed(dir, made), 1)).removed, [older])
  t.same(
    listBackups(dir).map(({ path }) => path),
    [later, made],
  )
})
