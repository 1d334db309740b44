import { expect, test } from 'vitest';
import { Load } from '../../../libs/control/worker/load.ts';
import { Stay } from '../../../libs/control/worker/stay.ts';

function duringStay(look) {
  const load = new Load(4);
  return load.gate.together(async (place) => look(new Stay(load, place, () => {})));
}

test('a slot with no gaps goes back to the queue after its turn', async () => {
  expect(await duringStay((stay) => [0, 500].map((waitMs) => stay.goesOn(waitMs)))).toEqual([false, true]);
});

test('a slot that has rested goes on when it is due already, but not after a gap longer than a turn', async () => {
  const goesOn = await duringStay(async (stay) => {
    await stay.rest(1, new AbortController().signal);
    return [0, 500, 60_000].map((waitMs) => stay.goesOn(waitMs));
  });
  expect(goesOn).toEqual([true, true, false]);
});
