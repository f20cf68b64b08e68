import { sha256 } from '#lib/data.ts'
import type { ChangeOf } from '#protocol/change.ts'
import { crontabCommand, previewedCrontab, readCrontab } from '../../os/crontab.ts'
import * as assumed from '../assumed.ts'
import type { ChangeHandler } from '../handler.ts'
import { Tools } from './tools.ts'

export const crontab: ChangeHandler<ChangeOf<'crontab'>> = {
  live: true,
  summary: ({ user, text }) => `${text === undefined ? 'remove' : 'install'} the crontab of ${user}`,
  async diff({ user, text = '' }, host) {
    return { label: `the crontab of ${user}`, before: (await readCrontab(host, user)) ?? '', after: text }
  },
  undo: { inverse: async ({ user }, host) => [{ kind: 'crontab', user, text: await readCrontab(host, user) }] },
  async observe({ user }, host) {
    const text = await readCrontab(host, user)
    return { [`the crontab of ${user}`]: text === undefined ? null : sha256(text) }
  },
  explains: ({ text }, state) => state === (text === undefined ? null : sha256(text)),
  async apply({ user, text }, host) {
    if (text !== undefined) await new Tools(host).run(crontabCommand(host, user, '-'), text)
    else if ((await readCrontab(host, user)) !== undefined) await new Tools(host).run(crontabCommand(host, user, '-r'))
  },
  preview({ user, text = '' }, overlay, host) {
    assumed.preview([{ kind: 'write', path: previewedCrontab(user), content: text }], overlay, host)
  },
}
