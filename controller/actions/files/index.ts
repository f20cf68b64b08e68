import type { Actions } from '../action.ts'
import { copy } from './copy.ts'
import { fetch } from './fetch.ts'
import { template } from './template.ts'
import { unarchive } from './unarchive.ts'
import { getUrl, uri } from './web.ts'

export const actions: Actions = { copy, fetch, get_url: getUrl, template, unarchive, uri }
