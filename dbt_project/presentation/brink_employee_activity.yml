models:
  - name: brink_employee_activity
    description: >
      One row for each tenant-day and employee, over closed orders. Each figure is under the employee
      on its own row, so a void counts for whoever made it. Rows that name nobody have a null id.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}employee_activity"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: employee_id
        description: The employee.
      - name: employee_name
        description: The employee's name, as `personal_data` leaves it. Null when there is none.
      - name: net_sales
        description: The `NetSales` of the employee's orders, refunds included.
      - name: voids
        description: The `Price` of the lines that the employee voided.
      - name: discounts
        description: The discounts that the employee gave. Promotions are not in it.
      - name: refunds
        description: The net sales of the employee's refund orders, a negative amount.
      - name: tips
        description: Tips on the payments that the employee took.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
