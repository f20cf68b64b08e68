// One bundle, which is loaded when a plan or a journal first has one of these changes.
import { crontab } from './crontab.ts'
import { group } from './group.ts'
import { user } from './user.ts'

export const accountHandlers = { user, group, crontab }
