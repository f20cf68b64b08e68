import type { ChangeOf } from '../../../protocol/change.ts'
import { sendHttp, withoutQuery } from '../../host/web.ts'
import type { Kind } from './kind.ts'

export const http: Kind<ChangeOf<'http'>> = {
  live: true,
  summary: ({ request }) => `send ${request.method} to ${withoutQuery(request.url)}`,
  undo: 'irreversible',
  async apply({ request }, machine) {
    const response = await sendHttp(request, machine)
    return { ...response, body: response.body.toString() }
  },
}
