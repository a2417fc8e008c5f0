import { rememberedBeside } from './remembered';

describe('work that is remembered beside an object', () => {
  function summing() {
    const work = jest.fn(({ terms }) => {
      if (terms.length === 0) throw new Error('nothing to add');
      return terms.reduce((a, b) => a + b);
    });
    return { work, sum: rememberedBeside(work), holder: {} };
  }

  test('is done once for equal inputs, and again for any other', () => {
    const { work, sum, holder } = summing();
    const lists = [
      [1n, 2n],
      [1n, 2n],
      [1n, 3n],
      [1n, 2n],
    ];
    expect(lists.map((terms) => sum(holder, { terms }))).toEqual([3n, 3n, 4n, 3n]);
    expect(work).toHaveBeenCalledTimes(3);
  });

  test("is not displaced by another object's", () => {
    const { work, sum, holder } = summing();
    expect([sum(holder, { terms: [1] }), sum({}, { terms: [2] }), sum(holder, { terms: [1] })]).toEqual([
      1, 2, 1,
    ]);
    expect(work).toHaveBeenCalledTimes(2);
  });

  test('fails each time, and never answers with the result before', () => {
    const { sum, holder } = summing();
    sum(holder, { terms: [1] });
    expect(() => sum(holder, { terms: [] })).toThrow('nothing to add');
    expect(() => sum(holder, { terms: [] })).toThrow('nothing to add');
  });
});
