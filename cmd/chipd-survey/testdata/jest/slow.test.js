test("is idle for a while before it ends", async () => {
  await new Promise((resolve) => setTimeout(resolve, 3000));
  expect(42).toBe(42);
});
