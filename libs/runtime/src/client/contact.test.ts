import { Contact } from './contact';

test('an outage is a lost request and a second without answers, and ends once', () => {
  const contact = new Contact();
  contact.answered(0);
  const afterIdling = contact.answered(60_000);
  contact.unanswered();
  const amongAnswers = contact.answered(60_100);
  contact.unanswered();
  expect([afterIdling, amongAnswers, contact.answered(64_000), contact.answered(70_000)]).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test('a slow server that keeps losing requests counts as one outage in 30 seconds', () => {
  const contact = new Contact();
  const seconds = Array.from({ length: 35 }, (_, index) => 2 * index);
  expect(seconds.filter((second) => (contact.unanswered(), contact.answered(second * 1000)))).toEqual([
    0, 30, 60,
  ]);
});
