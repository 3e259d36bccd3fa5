op: string, changed_at: timestamp, customer_id: int, first_name: string, last_name: string, email: string
