feature: order-export
tasks:
  - id: approved
    title: Write orders as CSV
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 30
    body: |
      One row for each order.
    priority: high
  - id: submitted
    title: Escape quotes
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 31
  - id: rework
    title: Add a header
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 32
  - id: claimed
    title: 注文一覧にボタンを追加する
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 33
  - id: asked
    title: Choose an encoding
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 34
  - id: proposed
    title: Stream large exports
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 35
    priority: low
  - id: blocked
    title: Serve the export
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 36
    depends_on: [approved]
  - id: open
    title: Document the columns
    acceptance:
      - It works
      - It is tested
    files: 2
    lines: 37
