import t from 'tap'
import { compactsEtcd } from './compacting.ts'

await compactsEtcd(t, 'spray')
