# Check it with `gl request plan plan.yaml`, and add --yes to create it.
feature: order-export # the tasks merge into feature/order-export
tasks:
  - id: writer
    title: Write orders as CSV
    body: |
      Put it in `src/export.rs`, with one row for each order.
    acceptance:
      - A comma or a quote in a name is escaped
      - An empty list gives the header alone
    files: 2
    lines: 45
    priority: high
  - id: endpoint
    title: Serve the export at /orders.csv
    acceptance:
      - The reply has the type `text/csv`
    files: 3
    lines: 120
    depends_on: [writer]
  - id: button
    title: 注文一覧にダウンロードボタンを追加する
    acceptance:
      - ボタンを押すと CSV が保存される
    files: 2
    lines: 30
    priority: low
    depends_on: [endpoint]
